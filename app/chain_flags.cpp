#include "app/chain_flags.hpp"

#include <algorithm>

#include "app/job_flags.hpp"
#include "support/log.hpp"

namespace stripunpack {

void ChainFlags::declare(CommandLine& line, Registry& registry) {
  for (const std::string type : {"unpack", "suppress", "cluster"}) declared_[type] = parameters_of(registry, type);
  const std::set<std::string> wiring{"input", "backend", "medians", "cabling"};
  line.collect(declared_["unpack"], given_, "Unpacking", wiring);
  Parameters own;
  own.flag("via_digis", via_digis_, "the offline chain: unpack with the digi reader, then cluster the digis");
  line.assign(own, "Clustering");
  line.collect(declared_["cluster"], given_, "Clustering", wiring);
  line.collect(declared_["suppress"], given_, "Clustering", wiring);
}

std::vector<Setting> ChainFlags::settings_of(const std::string& type) const {
  std::vector<Setting> settings;
  for (const Parameter& parameter : declared_.at(type)) {
    if (const Setting* setting = given_.find(parameter.name)) settings.push_back(*setting);
  }
  return settings;
}

ChainSteps ChainFlags::to_clusters() const {
  Section cluster{.settings = settings_of("cluster")};
  if (!via_digis_) return {.cluster = cluster.settings};
  for (const Parameter& parameter : declared_.at("unpack")) cluster.erase(parameter.name);
  return {.unpack = settings_of("unpack"), .cluster = cluster.settings};
}

ChainSteps ChainFlags::to_clusters_and_restored_apvs() const {
  ChainSteps steps = to_clusters();
  steps.suppress = settings_of("suppress");
  if (!via_digis_ || !(steps.suppresses_with("hybrid") || steps.suppresses_with("restore_baseline")))
    return to_clusters();
  if (steps.suppresses_with("hybrid"))
    std::erase_if(*steps.cluster, [](const Setting& setting) { return setting.key == "hybrid"; });
  return steps;
}

ChainSteps ChainFlags::to_digis() const {
  Section unpack{.settings = settings_of("unpack")};
  if (!via_digis_ && unpack.find("reader") == nullptr) unpack.set("reader", "cluster");
  return {.unpack = unpack.settings};
}

void ChainFlags::warn_of_unused(const Config& config) const {
  for (const Setting& setting : given_.settings) {
    const auto takes_it = [&](const Section& module) { return module.find(setting.key) != nullptr; };
    if (std::ranges::none_of(config.modules, takes_it)) log::warn(setting.origin + " has no effect on this result");
  }
}

}  // namespace stripunpack
