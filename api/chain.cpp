#include "api/chain.hpp"

#include "plugins/cluster/parameters.hpp"

namespace stripunpack {
namespace {

template <class Config>
std::optional<Config> read(const char* name, const std::optional<api::Settings>& settings,
                           void (*declare)(Parameters&, Config&)) {
  if (!settings) return std::nullopt;
  Section section{.name = name, .origin = "settings"};
  for (const auto& [key, value] : *settings) section.set({.key = key, .values = {value}, .origin = section.origin});
  Config config;
  Parameters parameters;
  declare(parameters, config);
  parameters.apply(section);
  return config;
}

}  // namespace

Chain::Chain(const api::Steps& steps)
    : unpack(read("unpack", steps.unpack, declare_unpacking)),
      cluster(read("cluster", steps.cluster, declare_clustering)) {
  if (!unpack && !cluster) throw ConfigError("a processor needs a step: unpack, cluster or both");
  if (!unpack && cluster->remove_apv_shots) throw ConfigError("remove_apv_shots needs digis, and so the unpack step");
  if (unpack && cluster && (cluster->reading.legacy || cluster->reading.apve_check)) {
    throw ConfigError("in the offline chain, legacy and apve_check belong to the unpack step");
  }
}

}  // namespace stripunpack
