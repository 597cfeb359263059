#include "plugins/cluster/clusterizer.hpp"

#include "plugins/cluster/cpu/cluster.hpp"
#include "plugins/cluster/hybrid.hpp"
#include "plugins/cluster/reference/cluster.hpp"

namespace stripunpack {

Clusterizer::Clusterizer(Backend backend, const ClusterConfig& config, const Stream& stream)
    : backend_(backend),
      config_(config),
      stream_(stream),
      unpacker_(backend, config.reading, stream),
      alarms_{Alarm(stream), Alarm(stream)} {}

Clustered Clusterizer::operator()(RawEvent& raw, const Conditions& conditions, ByProducts* by_products) {
  ClusterConfig config = config_;
  config.remove_apv_shots = false;
  if (backend_ == Backend::reference) {
    const Unpacked unpacked = unpacker_(raw, conditions.cabling());
    if (by_products != nullptr) *by_products = {.digis = InnerDigis{unpacked.digis}, .medians = unpacked.medians};
    return {reference::cluster(unpacked.digis.host(), conditions, config, stream_), unpacked.status};
  }
  Located located = unpacker_.locate(raw, conditions.cabling());
  if (by_products != nullptr) *by_products = {.locs = located.locs, .medians = located.medians};
  if constexpr (with_cuda) {
    if (backend_ == Backend::cuda) {
      return {gpu::cluster(raw.device(stream_), located.locs.device(stream_), conditions, config, alarms_, stream_),
              located.status};
    }
  }
  return {cpu::cluster(raw.host(), located.locs.host(), conditions, config, stream_), located.status};
}

Clusters Clusterizer::operator()(Digis& digis, const Conditions& conditions) {
  conditions.require_cabling(digis.cabling());
  if constexpr (with_cuda) {
    if (backend_ == Backend::cuda) return gpu::cluster(digis.device(stream_), conditions, config_, alarms_, stream_);
  }
  if (backend_ == Backend::cpu) return cpu::cluster(digis.host(), conditions, config_, stream_);
  return reference::cluster(digis.host(), conditions, config_, stream_);
}

void Clusterizer::check(const Conditions& conditions) {
  const auto no_pedestals = alarms_.no_pedestals.take();
  const auto marked = alarms_.hybrid.take();
  if (no_pedestals) conditions.require_pedestals(*no_pedestals);
  const CablingView& cabling = conditions.cabling()->host();
  if (marked) hybrid::refuse(cabling, *marked % cabling.shape.rows);
}

}  // namespace stripunpack
