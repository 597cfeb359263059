#pragma once

#include "dataformats/channel_locs.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/raw_event.hpp"
#include "plugins/cluster/cluster_config.hpp"

namespace stripunpack::cpu {

Clusters cluster(const RawEventView& raw, const ChannelLocsView& locs, const Conditions& conditions,
                 const ClusterConfig& config, const Stream& stream);
Clusters cluster(const DigisView& digis, const Conditions& conditions, const ClusterConfig& config,
                 const Stream& stream);

}  // namespace stripunpack::cpu
