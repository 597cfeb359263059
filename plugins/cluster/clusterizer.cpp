#include "plugins/cluster/clusterizer.hpp"

#include "plugins/cluster/hybrid.hpp"
#include "plugins/unpack/unpacker.hpp"

namespace stripunpack {

Clusterizer::Clusterizer(Backend backend, const ClusterConfig& config, const Stream& stream)
    : backend_(backend), state_{config, stream, FaultTally(place_of(backend), stream)} {
  if (config.suppression.hybrid) hybrid_suppressor_.emplace(backend, config.suppression, stream);
}

Clustered Clusterizer::operator()(RawEvent& raw, const Conditions& conditions) {
  static constexpr ByBackend<decltype(&cpu::cluster_raw)> cluster{
      {reference::cluster_raw, cpu::cluster_raw, with_cuda ? gpu::cluster_raw : nullptr}};
  if (!hybrid_suppressor_) return cluster.of(backend_)(raw, conditions, state_);
  Unpacked unpacked = unpack(backend_, raw, conditions.cabling(), state_.config.reading, state_.faults, state_.stream);
  Clusters clusters = (*this)(unpacked.digis, conditions, &unpacked.status);
  return {std::move(unpacked), std::move(clusters)};
}

Clusters Clusterizer::operator()(Digis& digis, const Conditions& conditions, Status* status) {
  static constexpr ByBackend<decltype(&cpu::cluster_digis)> cluster{
      {reference::cluster_digis, cpu::cluster_digis, with_cuda ? gpu::cluster_digis : nullptr}};
  conditions.require_cabling(digis.cabling());
  if (!hybrid_suppressor_) return cluster.of(backend_)(digis, conditions, state_);
  Suppressed suppressed = (*hybrid_suppressor_)(digis, conditions, status);
  return cluster.of(backend_)(suppressed.digis, conditions, state_);
}

void Clusterizer::check(const Conditions& conditions) {
  if (hybrid_suppressor_) hybrid_suppressor_->check(conditions);
  const auto no_pedestals = state_.no_pedestals.take();
  const auto marked = state_.hybrid.take();
  if (no_pedestals) conditions.require_pedestals(*no_pedestals);
  const CablingView& cabling = conditions.cabling()->host();
  if (marked) hybrid::refuse(cabling, *marked % cabling.shape.rows);
}

}  // namespace stripunpack
