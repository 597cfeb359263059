#include "app/commands.hpp"
#include "app/job_flags.hpp"

namespace stripunpack {
namespace {

class ConvertCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& registry) override {
    line.arguments(
        "FILE", files_, true,
        "IN... OUT: files of raw events, and the file to write: the toy layout if it ends in .bin, else FRD");
    line.collect(parameters_of(registry, "record"), record_, "Options", {"input", "file"});
    job_.declare(line);
  }

  ExitStatus run(Registry& registry) override {
    if (files_.size() < 2) throw ConfigError("convert needs the files to read, and then the file to write");
    const std::string& path = files_.back();
    Config config = replay_config({files_.begin(), files_.end() - 1});
    config.options.set("backend", "cpu");
    config.source.set("all_feds", "true");
    config.modules.emplace_back(record_).set("file", path);
    return job_.run(std::move(config), registry);
  }

 private:
  std::vector<std::string> files_;
  Section record_{.name = "record", .type = "record"};
  JobFlags job_;
};

}  // namespace

std::unique_ptr<Command> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace stripunpack
