#pragma once

#include <vector>

#include "cuda_utils/alarm.hpp"
#include "dataformats/channel_locs.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/raw_event.hpp"
#include "plugins/cluster/cluster_config.hpp"
#include "plugins/suppress/cuda/suppression.hpp"

// Clustering on the GPU. Each call only queues work, on views of device memory.

namespace stripunpack::gpu {

/// What the kernels have met and cannot cluster.
struct ClusterAlarms {
  Alarm no_pedestals;  ///< the row of a virgin-raw channel without pedestals
  Alarm hybrid;        ///< the row of an APV with the mark of hybrid data, counted through all events
};

Clusters cluster(const RawEventView& raw, const ChannelLocsView& locs, const Conditions& conditions,
                 const ClusterConfig& config, ClusterAlarms& alarms, const Stream& stream);
Clusters cluster(const DigisView& digis, const Conditions& conditions, const ClusterConfig& config,
                 ClusterAlarms& alarms, const Stream& stream);

std::vector<KernelAttributes> cluster_attributes();

}  // namespace stripunpack::gpu
