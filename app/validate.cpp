#include "app/chain_flags.hpp"
#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "io/conditions/read_conditions.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

bool has_noise(const std::string& file) {
  if (file.empty()) return false;
  if (!read_conditions(file).noise.empty()) return true;
  log::info(file + " has no noise, so clusters are not compared");
  return false;
}

/// Adds the chain twice, the second time on `reference`, and compares each module.
void add_comparisons(Config& config, const Section& comparing, const ChainSteps& steps) {
  for (const std::string prefix : {"", "reference_"}) {
    for (Section& module : build_chain(steps, config.options.origin, prefix)) {
      if (module.type == "unpack") module.set("medians", "true");
      if (!prefix.empty()) module.set("backend", "reference");
      config.modules.push_back(module);
    }
  }
  for (const Section& module : build_chain(steps)) {
    Section& check = config.add_module("validate_" + module.name, "validate");
    check.settings = comparing.settings;
    check.set("input", module.name);
    check.set("against", "reference_" + module.name);
  }
}

}  // namespace

ExitStatus validate_command(CommandLine& line, Registry& registry) {
  std::vector<std::string> files;
  Section comparing;
  ChainFlags chain;
  JobFlags job;
  line.arguments("FILE", files, true, "files of raw events");
  line.collect(parameters_of(registry, "validate"), comparing, "Options", {"input", "against"});
  bool approximates = false;
  Parameters own;
  own.flag("approximate", approximates, "also compare the approximate clusters and the way back, as --hybrid does");
  line.assign(own);
  chain.declare(line, registry);
  job.declare(line);
  line.parse();

  Config config = Config().replay(files);
  ChainSteps steps = has_noise(job.conditions_file()) ? chain.to_clusters() : ChainSteps{};
  if (steps.cluster) steps.suppress = chain.settings_of("suppress");
  const ChainSteps::Step plain = std::vector<Setting>();
  if (steps.suppresses_with("hybrid") || steps.suppresses_with("emulate_hybrid")) steps.pack = plain;
  if (approximates || steps.suppresses_with("hybrid")) steps.approximate = steps.rebuild = plain;
  if (steps.unpack) {
    add_comparisons(config, comparing, steps);
  } else {
    add_comparisons(config, comparing,
                    {.unpack = chain.settings_of("unpack"), .suppress = steps.suppress, .pack = steps.pack});
    steps.suppress = steps.pack = std::nullopt;
    if (steps.cluster || steps.approximate) add_comparisons(config, comparing, steps);
  }
  chain.warn_of_unused(config);
  return job.run(std::move(config), registry);
}

}  // namespace stripunpack
