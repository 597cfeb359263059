#include "app/chain_flags.hpp"
#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "io/conditions/read_conditions.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

class ValidateCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& registry) override {
    line.arguments("FILE", files_, true, "files of raw events");
    line.collect(parameters_of(registry, "validate"), comparing_, "Options", {"input", "against"});
    chain_.declare(line, registry);
    job_.declare(line);
  }

  ExitStatus run(Registry& registry) override {
    Config config = replay_config(files_);
    ChainSteps steps = has_noise() ? chain_.to_clusters() : ChainSteps{};
    if (steps.cluster) steps.suppress = chain_.settings_of("suppress");
    if (steps.unpack) {
      add_comparisons(config, steps);
    } else {
      add_comparisons(config, {.unpack = chain_.settings_of("unpack"), .suppress = steps.suppress});
      if (steps.cluster) add_comparisons(config, {.cluster = steps.cluster});
    }
    chain_.warn_of_unused(config);
    return job_.run(std::move(config), registry);
  }

 private:
  bool has_noise() const {
    const std::string file = job_.conditions_file();
    if (file.empty()) return false;
    if (!read_conditions(file).noise.empty()) return true;
    log::info(file + " has no noise, so clusters are not compared");
    return false;
  }

  /// Adds the chain twice, the second time on `reference`, and compares each module.
  void add_comparisons(Config& config, const ChainSteps& steps) const {
    for (const std::string prefix : {"", "reference_"}) {
      for (Section& module : build_chain(steps, config.options.origin, prefix)) {
        if (module.type == "unpack") module.set("medians", "true");
        if (!prefix.empty()) module.set("backend", "reference");
        config.modules.push_back(module);
      }
    }
    for (const Section& module : build_chain(steps)) {
      Section& check = config.add_module("validate_" + module.name, "validate");
      check.settings = comparing_.settings;
      check.set("input", module.name);
      check.set("against", "reference_" + module.name);
    }
  }

  std::vector<std::string> files_;
  Section comparing_;
  ChainFlags chain_;
  JobFlags job_;
};

}  // namespace

std::unique_ptr<Command> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace stripunpack
