#include "engine/chains.hpp"

#include <algorithm>

#include "engine/parameters.hpp"
#include "support/errors.hpp"

namespace stripunpack {

bool ChainSteps::suppresses_with(const std::string& key) const {
  Section section{.name = "suppressed", .settings = suppress.value_or(std::vector<Setting>())};
  std::erase_if(section.settings, [&](const Setting& setting) { return setting.key != key; });
  bool is_set = false;
  Parameters parameters;
  parameters.flag(key, is_set, "");
  parameters.apply(section);
  return is_set;
}

std::vector<Section> build_chain(const ChainSteps& steps, const std::string& origin, const std::string& prefix) {
  if (steps.suppress && !steps.unpack) throw ConfigError("the suppress step needs digis, and so the unpack step");
  if (steps.pack && !steps.suppress) throw ConfigError("the pack step needs the suppress step");
  if (steps.approximate && !steps.cluster) throw ConfigError("the approximate step needs the cluster step");
  if (steps.rebuild && !steps.approximate) throw ConfigError("the rebuild step needs the approximate step");
  std::vector<Section> modules;
  const auto add = [&](const ChainSteps::Step& settings, const char* name, const char* type, const char* input) {
    if (!settings) return;
    Section& module = modules.emplace_back(Section{prefix + name, type, origin, *settings});
    for (const std::string key : {"input", "backend", "cabling", "raw"}) {
      if (module.find(key) != nullptr) module.reject(key, "a step of a chain has no key '" + key + "'");
    }
    if (modules.size() > 1) module.set("input", prefix + input);
  };
  const bool clusters_suppressed = steps.cluster && steps.suppresses_with("hybrid") &&
                                   std::ranges::count(*steps.cluster, "hybrid", &Setting::key) == 0;
  add(steps.unpack, "digis", "unpack", "");
  add(steps.suppress, "suppressed", "suppress", "digis");
  add(steps.pack, "packed", "pack", "suppressed");
  add(steps.cluster, "clusters", "cluster", clusters_suppressed ? "suppressed" : "digis");
  add(steps.approximate, "approximate", "approximate", "clusters");
  add(steps.rebuild, "rebuilt", "rebuild", "approximate");
  if (modules.empty()) throw ConfigError("a processor needs a step: unpack, cluster or both");
  return modules;
}

}  // namespace stripunpack
