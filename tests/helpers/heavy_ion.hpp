#pragma once

#include "plugins/approximate/approximation.hpp"
#include "plugins/cluster/clusterizer.hpp"
#include "plugins/pack/packing.hpp"

namespace stripunpack::testing {

/// `config` with one of the four ways to suppress, by their number. Hybrid suppression is 0.
inline SuppressConfig with_method(SuppressConfig config, std::uint32_t method) {
  config.hybrid = method % 4 == 0;
  config.emulate_hybrid = method % 4 == 1;
  config.restore_baseline = method % 4 == 2;
  return config;
}

/// All that the heavy-ion chain makes of unpacked events, on the host. `config.suppression` is for its first step.
struct HeavyIonChain {
  HeavyIonChain(Backend backend, RawEvent& raw, Unpacked& unpacked, const Conditions& conditions,
                const ClusterConfig& config, const Stream& stream)
      : suppressor(backend, config.suppression, stream),
        clusterizer(backend, without_suppression(config), stream),
        suppressed(suppressor(unpacked.digis, conditions, &unpacked.status)),
        packed(pack(backend, raw, suppressed.digis, stream)),
        clusters(clusterizer(suppressed.digis, conditions)),
        approximated(approximate(backend, clusters, stream)),
        rebuilt(rebuild(backend, approximated, stream)) {
    for_each_pair(*this, [&](auto& product, const auto& /*same*/) { product.fetch(stream); });
  }

  /// Calls `visit(own, others)` for each product.
  template <class Visit>
  void for_each_pair(const HeavyIonChain& other, Visit visit) {
    visit(suppressed.digis, other.suppressed.digis);
    if (other.suppressed.restored) visit(suppressed.restored.value(), *other.suppressed.restored);
    visit(packed, other.packed);
    visit(clusters, other.clusters);
    visit(approximated, other.approximated);
    visit(rebuilt, other.rebuilt);
  }

  static ClusterConfig without_suppression(ClusterConfig config) {
    config.suppression = {};
    config.stops_at_hybrid = false;
    return config;
  }

  Suppressor suppressor;
  Clusterizer clusterizer;
  Suppressed suppressed;
  PackedFeds packed;
  Clusters clusters;
  ApproximateClusters approximated;
  RebuiltClusters rebuilt;
};

}  // namespace stripunpack::testing
