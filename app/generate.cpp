#include <array>

#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "io/conditions/hdf5_conditions.hpp"
#include "io/raw/event_writer.hpp"
#include "plugins/generate/detector.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

class GenerateCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& registry) override {
    line.argument("OUT", path_, "the file to write: the toy layout if its name ends in .bin, else FRD");
    Parameters own;
    own.text("conditions", conditions_path_, "also write the simulated detector's conditions to this HDF5 file");
    own.flag("force", force_, "replace files that exist");
    line.assign(own);
    line.collect(parameters_of(registry, "generate"), source_, "Events");
    job_.declare(line, false);
  }

  ExitStatus run(Registry& registry) override {
    require_other_file(conditions_path_, std::array{path_, job_.summary_file()}, "another output");
    std::optional<PendingFile> conditions;
    if (!conditions_path_.empty() && !job_.only_prints())
      conditions.emplace(conditions_path_, OutputFormat::hdf5, force_);
    return job_.run(make_config(), registry, [&] {
      if (conditions) write_hdf5_conditions(simulated::conditions(), *conditions);
    });
  }

 private:
  Config make_config() const {
    Config config{.source = source_};
    config.options.set("backend", "cpu");
    if (EventWriter::writes_frd(path_) && source_.find("damage") != nullptr &&
        source_.find("frame_damage") == nullptr) {
      log::info(
          "FRD cannot frame a FED with a broken trailer, id or size, so the damage spares those; they need a .bin "
          "file");
      config.source.set("frame_damage", "false");
    }
    Section& record = config.add_module("record", "record");
    record.set("file", path_);
    if (force_) record.set("force", "true");
    return config;
  }

  std::string path_;
  std::string conditions_path_;
  bool force_ = false;
  Section source_{.name = "source", .type = "generate"};
  JobFlags job_;
};

}  // namespace

std::unique_ptr<Command> make_generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace stripunpack
