#pragma once

#include "dataformats/clusters.hpp"
#include "plugins/cluster/cluster_config.hpp"
#include "plugins/cluster/cuda/steps.hpp"
#include "plugins/unpack/unpacker.hpp"

namespace stripunpack {

struct Clustered {
  Clusters clusters;
  Status status;
};

/// The digis that `reference` stores on its way from raw events. A type of their own keeps them from modules that ask
/// whether their input makes `Digis`.
struct InnerDigis : Digis {
  static constexpr const char* name = "InnerDigis";
};

/// What the trigger's chain finds besides, which spares a monitor from unpacking again.
struct ByProducts {
  std::optional<ChannelLocs> locs;
  std::optional<InnerDigis> digis;  ///< on `reference`, which has no `locs`
  std::optional<Medians> medians;   ///< if the configuration asks for them
};

/// Makes clusters. It knows nothing of the pipeline; use one for each stream.
///
/// On `cuda` a call only queues work, and its products are on the device, valid in the order of the stream. On the
/// other back ends they are on the host at once. The conditions must live until the work has finished.
class Clusterizer {
 public:
  Clusterizer(Backend backend, const ClusterConfig& config, const Stream& stream);

  /// The trigger's chain, which stores no digis and never removes APV shots.
  Clustered operator()(RawEvent& raw, const Conditions& conditions, ByProducts* by_products = nullptr);
  /// The offline chain. `digis` follow the cabling of `conditions`.
  Clusters operator()(Digis& digis, const Conditions& conditions);

  /// Throws a `ConfigError` if the GPU has met hybrid data, or virgin raw without pedestals. The other back ends
  /// throw at once. Call it when the stream has finished.
  void check(const Conditions& conditions);
  /// The faults in all raw events so far.
  FaultTally& faults() { return unpacker_.faults(); }

 private:
  Backend backend_;
  ClusterConfig config_;
  Stream stream_;
  Unpacker unpacker_;
  gpu::ClusterAlarms alarms_;
};

}  // namespace stripunpack
