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
    add_comparison(config, "digis", [&](const std::string& prefix) {
      chain_.add_module(config, prefix + "digis", "unpack").set("medians", "true");
    });
    if (has_noise()) {
      add_comparison(config, "clusters", [&](const std::string& prefix) {
        chain_.add_cluster(config, prefix + "clusters", prefix + "digis");
      });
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

  /// `add(prefix)` adds a module named `prefix + name`.
  template <class Add>
  void add_comparison(Config& config, const std::string& name, Add add) const {
    add("");
    add("reference_");
    config.modules.back().set("backend", "reference");
    Section& check = config.add_module("validate_" + name, "validate");
    check.settings = comparing_.settings;
    check.set("input", name);
    check.set("against", "reference_" + name);
  }

  std::vector<std::string> files_;
  Section comparing_;
  ChainFlags chain_;
  JobFlags job_;
};

}  // namespace

std::unique_ptr<Command> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace stripunpack
