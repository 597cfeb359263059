#include "plugins/cluster/clusterizer.hpp"

#include "plugins/cluster/hybrid.hpp"

namespace stripunpack {

Clustered Clusterizer::operator()(RawEvent& raw, const Conditions& conditions) {
  static constexpr ByBackend<decltype(&cpu::cluster_raw)> cluster{
      {reference::cluster_raw, cpu::cluster_raw, with_cuda ? gpu::cluster_raw : nullptr}};
  return cluster.of(backend_)(raw, conditions, state_);
}

Clusters Clusterizer::operator()(Digis& digis, const Conditions& conditions) {
  static constexpr ByBackend<decltype(&cpu::cluster_digis)> cluster{
      {reference::cluster_digis, cpu::cluster_digis, with_cuda ? gpu::cluster_digis : nullptr}};
  conditions.require_cabling(digis.cabling());
  return cluster.of(backend_)(digis, conditions, state_);
}

void Clusterizer::check(const Conditions& conditions) {
  const auto no_pedestals = state_.no_pedestals.take();
  const auto marked = state_.hybrid.take();
  if (no_pedestals) conditions.require_pedestals(*no_pedestals);
  const CablingView& cabling = conditions.cabling()->host();
  if (marked) hybrid::refuse(cabling, *marked % cabling.shape.rows);
}

}  // namespace stripunpack
