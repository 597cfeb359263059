#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "support/text.hpp"

namespace stripunpack {

ExitStatus calibrate_command(CommandLine& line, Registry& registry) {
  std::vector<std::string> files;
  std::vector<std::string> outputs;
  Section calibrate{.name = "calibrate", .type = "calibrate"};
  JobFlags job;
  line.arguments("FILE", files, true, "files of a pedestal run, in the readout mode virgin raw");
  line.repeated("-o,--output", outputs, "the conditions to write (.h5); given again, also a report (.html)");
  line.collect(parameters_of(registry, "calibrate"), calibrate, "Options",
               {"input", "backend", "file", "report", "gains_from"});
  job.declare(line);
  line.parse();

  for (const std::string& path : outputs) {
    const char* key = lower_case(path).ends_with(".html") ? "report" : "file";
    if (const Setting* other = calibrate.find(key))
      throw ConfigError(fmt::format("-o: {} and {} would be the same; give one", other->values.front(), path));
    calibrate.set(key, path);
  }
  if (calibrate.find("file") == nullptr) throw ConfigError("give the conditions file to write, as -o FILE.h5");
  if (!job.conditions_file().empty()) calibrate.set("gains_from", job.conditions_file());
  Config config = Config().replay(files);
  config.modules.push_back(calibrate);
  return job.run(std::move(config), registry);
}

}  // namespace stripunpack
