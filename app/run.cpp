#include <algorithm>

#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "pipeline/yaml.hpp"

namespace stripunpack {
namespace {

void force_outputs(Config& config, Registry& registry) {
  for (Section& module : config.modules) {
    const ComponentType* type = registry.find(module.type);
    if (type != nullptr && std::ranges::count(type->parameters(), "force", &Parameter::name) != 0)
      module.set("force", "true");
  }
}

class RunCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& /*registry*/) override {
    line.argument("CONFIG", path_, "the pipeline, as YAML");
    line.arguments("FILE", files_, false, "files to replay in place of the source's");
    line.repeated("--set", assignments_, "NAME.KEY=VALUE changes a setting; the value is YAML");
    Parameters own;
    own.flag("force", force_, "replace files that exist");
    line.assign(own);
    job_.declare(line);
  }

  ExitStatus run(Registry& registry) override {
    Config config = read_config(path_);
    if (!files_.empty()) {
      if (config.source.type != "replay") config.source = replay_config(files_).source;
      config.source.set_list("files", files_);
    }
    for (const std::string& assignment : assignments_) apply_assignment(config, assignment);
    if (force_) force_outputs(config, registry);
    return job_.run(std::move(config), registry);
  }

 private:
  std::string path_;
  std::vector<std::string> files_;
  std::vector<std::string> assignments_;
  bool force_ = false;
  JobFlags job_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace stripunpack
