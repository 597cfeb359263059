#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "engine/chains.hpp"

namespace stripunpack {

ExitStatus repack_command(CommandLine& line, Registry& registry) {
  std::vector<std::string> files;
  Section unpack;
  Section suppress;
  Section record{.name = "record", .type = "record"};
  JobFlags job;
  line.arguments("FILE", files, true,
                 "IN... OUT: files of raw events, and the file to write: the toy layout if it ends in .bin, else FRD");
  line.collect(parameters_of(registry, "record"), record, "Options", {"input", "file", "packed"});
  line.collect(parameters_of(registry, "unpack"), unpack, "Unpacking",
               {"input", "backend", "reader", "medians", "cabling"});
  line.collect(parameters_of(registry, "suppress"), suppress, "Suppression", {"input", "backend"});
  job.declare(line);
  line.parse();

  if (files.size() < 2) throw ConfigError("repack needs the files to read, and then the file to write");
  const ChainSteps steps{.unpack = unpack.settings, .suppress = suppress.settings, .pack = std::vector<Setting>()};
  if (!steps.suppresses_with("hybrid") && !steps.suppresses_with("emulate_hybrid"))
    throw ConfigError(
        "repack needs --hybrid, to suppress hybrid data, or --emulate-hybrid, to make them of virgin raw");
  Config config = Config().replay({files.begin(), files.end() - 1});
  config.source.set("all_feds", "true");
  config.modules = build_chain(steps);
  record.set("packed", config.modules.back().name);
  record.set("file", files.back());
  config.modules.push_back(record);
  return job.run(std::move(config), registry);
}

}  // namespace stripunpack
