#include "engine/chains.hpp"

#include "support/errors.hpp"

namespace stripunpack {

std::vector<Section> build_chain(const ChainSteps& steps, const std::string& origin, const std::string& prefix) {
  if (steps.suppress && !steps.unpack) throw ConfigError("the suppress step needs digis, and so the unpack step");
  std::vector<Section> modules;
  const auto add = [&](const ChainSteps::Step& settings, const char* name, const char* type) {
    if (!settings) return;
    Section& module = modules.emplace_back(Section{prefix + name, type, origin, *settings});
    for (const std::string key : {"input", "backend", "cabling"}) {
      if (module.find(key) != nullptr) module.reject(key, "a step of a chain has no key '" + key + "'");
    }
    if (steps.unpack && modules.size() > 1) module.set("input", modules.front().name);
  };
  add(steps.unpack, "digis", "unpack");
  add(steps.suppress, "suppressed", "suppress");
  add(steps.cluster, "clusters", "cluster");
  if (modules.empty()) throw ConfigError("a processor needs a step: unpack, cluster or both");
  return modules;
}

}  // namespace stripunpack
