#pragma once

#include "engine/backend.hpp"
#include "plugins/cluster/clustering.hpp"
#include "plugins/suppress/suppressor.hpp"

namespace stripunpack {

/// Makes clusters. It knows nothing of the pipeline; use one for each stream.
///
/// On `cuda` a call only queues work, and its products are on the device, valid in the order of the stream. On the
/// other back ends they are on the host at once. The conditions must live until the work has finished.
class Clusterizer {
 public:
  Clusterizer(Backend backend, const ClusterConfig& config, const Stream& stream);

  /// The trigger's chain. Unless it is set to hybrid suppression, it stores no digis and never removes APV shots.
  Clustered operator()(RawEvent& raw, const Conditions& conditions);
  /// The offline chain. `digis` follow the cabling of `conditions`. `status` is for the `Suppressor` of hybrid data.
  Clusters operator()(Digis& digis, const Conditions& conditions, Status* status = nullptr);

  /// Throws a `ConfigError` if the GPU has met hybrid data, or virgin raw without pedestals. The other back ends
  /// throw at once. Call it when the stream has finished.
  void check(const Conditions& conditions);
  /// The faults in all raw events so far.
  FaultTally& faults() { return state_.faults; }

 private:
  Backend backend_;
  ClusterState state_;
  std::optional<Suppressor> hybrid_suppressor_;
};

}  // namespace stripunpack
