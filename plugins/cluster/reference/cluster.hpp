#pragma once

#include "dataformats/clusters.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/digis.hpp"
#include "plugins/cluster/cluster_config.hpp"

namespace stripunpack::reference {

Clusters cluster(const DigisView& digis, const Conditions& conditions, const ClusterConfig& config,
                 const Stream& stream);

}  // namespace stripunpack::reference
