#pragma once

#include "cuda_utils/alarm.hpp"
#include "cuda_utils/kernel_attributes.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/raw_event.hpp"
#include "plugins/cluster/cluster_config.hpp"
#include "plugins/unpack/fault_tally.hpp"
#include "plugins/unpack/unpacked.hpp"

// The two functions that each back end has: the trigger's chain, from raw events, and the offline chain, from digis.
namespace stripunpack {

/// What a stream keeps from call to call.
struct ClusterState {
  ClusterConfig config;
  Stream stream;
  FaultTally faults;
  /// Kernels cannot throw, so they report what they cannot cluster.
  Alarm no_pedestals{stream};  ///< the row of a virgin-raw channel without pedestals
  Alarm hybrid{stream};        ///< the row of an APV with the mark of hybrid data, counted through all events
};

struct Clustered : Located {
  Clusters clusters;
};

namespace reference {
Clustered cluster_raw(RawEvent& raw, const Conditions& conditions, ClusterState& state);
Clusters cluster_digis(Digis& digis, const Conditions& conditions, ClusterState& state);
}  // namespace reference

namespace cpu {
Clustered cluster_raw(RawEvent& raw, const Conditions& conditions, ClusterState& state);
Clusters cluster_digis(Digis& digis, const Conditions& conditions, ClusterState& state);
}  // namespace cpu

namespace gpu {
Clustered cluster_raw(RawEvent& raw, const Conditions& conditions, ClusterState& state);
Clusters cluster_digis(Digis& digis, const Conditions& conditions, ClusterState& state);
std::vector<KernelAttributes> cluster_attributes();
}  // namespace gpu

}  // namespace stripunpack
