#pragma once

#include <vector>

#include "dataformats/channel_locs.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/raw_event.hpp"
#include "plugins/cluster/cluster_config.hpp"
#include "plugins/suppress/cuda/suppression.hpp"

// Clustering on the GPU. Each call only queues work, on views of device memory. `alarm` is that of a `PedestalAlarm`.

namespace stripunpack::gpu {

Clusters cluster(const RawEventView& raw, const ChannelLocsView& locs, const Conditions& conditions,
                 const ClusterConfig& config, std::uint32_t* alarm, const Stream& stream);
Clusters cluster(const DigisView& digis, const Conditions& conditions, const ClusterConfig& config,
                 std::uint32_t* alarm, const Stream& stream);

std::vector<KernelAttributes> cluster_attributes();

}  // namespace stripunpack::gpu
