#include "plugins/approximate/approximation.hpp"
#include "plugins/approximate/rules.hpp"

namespace stripunpack::cpu {
namespace {

using approximation::saturated_amplitude;

/// The charge spares most clusters the look at their amplitudes.
bool is_saturated(const ClustersView& clusters, std::uint32_t cluster, std::uint32_t charge) {
  if (charge < 3 * saturated_amplitude) return false;
  const Range amplitudes = clusters.amplitudes_of(cluster);
  std::uint32_t in_a_row = 0;
  for (std::uint32_t i = amplitudes.begin; i < amplitudes.end && in_a_row < 3; ++i)
    in_a_row = clusters.amplitudes[i] >= saturated_amplitude ? in_a_row + 1 : 0;
  return in_a_row == 3;
}

}  // namespace

ApproximateClusters approximate(Clusters& clusters, const Stream& stream) {
  const ClustersView from = clusters.host();
  const auto charges = make_host_unique<std::uint32_t[]>(from.shape.clusters, stream);
  const auto barycenters = make_host_unique<float[]>(from.shape.clusters, stream);
  measure_clusters(from, span_of(charges), barycenters.get());

  HostBlock<ApproximateClustersView> block({from.shape.events, from.shape.modules, from.shape.clusters}, stream);
  ApproximateClustersView to = block.view();
  std::ranges::copy(from.module_offsets, to.module_offsets.begin());
  for (std::uint32_t i = 0; i < from.shape.clusters; ++i)
    approximation::approximate(from, i, {charges[i], barycenters[i], is_saturated(from, i, charges[i])}, to);
  return {std::move(block), clusters.cabling()};
}

RebuiltClusters rebuild(ApproximateClusters& clusters, const Stream& stream) {
  const ApproximateClustersView from = clusters.host();
  HostBlock<RebuiltClustersView> block(from.shape, stream);
  RebuiltClustersView to = block.view();
  to.module_offsets[0] = 0;
  for (std::uint32_t index = 0; index + 1 < to.module_offsets.size(); ++index)
    to.module_offsets[index + 1] = approximation::rebuild_module(from, index, to.module_offsets[index], to);
  block.shrink(to.fitted(to.totals().data()));
  return {std::move(block), clusters.cabling()};
}

}  // namespace stripunpack::cpu
