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
}

Section& ChainFlags::add_module(Config& config, const std::string& name, const std::string& type) const {
  Section& module = config.add_module(name, type);
  for (const Parameter& parameter : declared_.at(type)) {
    if (const Setting* setting = given_.find(parameter.name)) module.set(*setting);
  }
  return module;
}

Section& ChainFlags::add_cluster(Config& config, const std::string& name, const std::string& digis) const {
  Section& module = add_module(config, name, "cluster");
  if (!via_digis_) return module;
  for (const Parameter& parameter : declared_.at("unpack")) module.erase(parameter.name);
  module.set("input", digis);
  return module;
}

void ChainFlags::warn_of_unused(const Config& config) const {
  for (const Setting& setting : given_.settings) {
    const auto takes_it = [&](const Section& module) { return module.find(setting.key) != nullptr; };
    if (std::ranges::none_of(config.modules, takes_it)) log::warn(setting.origin + " has no effect on this result");
  }
}

}  // namespace stripunpack
