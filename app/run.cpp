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

}  // namespace

ExitStatus run_command(CommandLine& line, Registry& registry) {
  std::string path;
  std::vector<std::string> files;
  std::vector<std::string> assignments;
  bool force = false;
  JobFlags job;
  line.argument("CONFIG", path, "the pipeline, as YAML");
  line.arguments("FILE", files, false, "files to replay in place of the source's");
  line.repeated("--set", assignments, "NAME.KEY=VALUE changes a setting; the value is YAML");
  Parameters own;
  own.flag("force", force, "replace files that exist");
  line.assign(own);
  job.declare(line);
  line.parse();

  Config config = read_config(path);
  if (!files.empty()) config.replay(files);
  for (const std::string& assignment : assignments) apply_assignment(config, assignment);
  if (force) force_outputs(config, registry);
  return job.run(std::move(config), registry);
}

}  // namespace stripunpack
