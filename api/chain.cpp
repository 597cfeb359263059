#include "api/chain.hpp"

#include "api/settings.hpp"
#include "plugins/cluster/parameters.hpp"

namespace stripunpack {

Chain::Chain(const api::Steps& steps) {
  if (steps.unpack) unpack = read_settings<UnpackConfig>("unpack", *steps.unpack, declare_unpacking);
  if (steps.cluster) cluster = read_settings<ClusterConfig>("cluster", *steps.cluster, declare_clustering);
  if (!unpack && !cluster) throw ConfigError("a processor needs a step: unpack, cluster or both");
  if (!unpack && cluster->remove_apv_shots) throw ConfigError("remove_apv_shots needs digis, and so the unpack step");
  if (unpack && cluster && (!cluster->reading.crc || cluster->reading.legacy || cluster->reading.apve_check)) {
    throw ConfigError("in the offline chain, crc, legacy and apve_check belong to the unpack step");
  }
}

}  // namespace stripunpack
