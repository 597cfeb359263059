#include <array>

#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "io/conditions/formats.hpp"
#include "io/raw/event_writer.hpp"
#include "plugins/generate/detector.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

Config make_config(const Section& source, const std::string& path, bool force) {
  Config config{.source = source};
  config.options.set("backend", "cpu");
  if (EventWriter::writes_frd(path) && source.find("damage") != nullptr && source.find("frame_damage") == nullptr) {
    log::info(
        "FRD cannot frame a FED with a broken trailer, id or size, so the damage spares those; they need a .bin "
        "file");
    config.source.set("frame_damage", "false");
  }
  Section& record = config.add_module("record", "record");
  record.set("file", path);
  if (force) record.set("force", "true");
  return config;
}

}  // namespace

ExitStatus generate_command(CommandLine& line, Registry& registry) {
  std::string path;
  std::string conditions_path;
  bool force = false;
  Section source{.name = "source", .type = "generate"};
  JobFlags job;
  line.argument("OUT", path, "the file to write: the toy layout if its name ends in .bin, else FRD");
  Parameters own;
  own.text("conditions", conditions_path, "also write the simulated detector's conditions to this HDF5 file");
  own.flag("force", force, "replace files that exist");
  line.assign(own);
  line.collect(parameters_of(registry, "generate"), source, "Events");
  job.declare(line, false);
  line.parse();

  require_other_file(conditions_path, std::array{path, job.summary_file()}, "another output");
  std::optional<PendingFile> conditions;
  if (!conditions_path.empty() && !job.only_prints()) conditions.emplace(conditions_path, OutputFormat::hdf5, force);
  return job.run(make_config(source, path, force), registry, [&] {
    if (conditions) write_hdf5_conditions(simulated::conditions(), *conditions);
  });
}

}  // namespace stripunpack
