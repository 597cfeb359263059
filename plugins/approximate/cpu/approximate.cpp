#include "plugins/approximate/approximation.hpp"
#include "plugins/approximate/rules.hpp"

namespace stripunpack::cpu {

ApproximateClusters approximate(Clusters& clusters, const Stream& stream) {
  const ClustersView from = clusters.host();
  const auto charges = make_host_unique<std::uint32_t[]>(from.shape.clusters, stream);
  const auto barycenters = make_host_unique<float[]>(from.shape.clusters, stream);
  measure_clusters(from, span_of(charges), barycenters.get());

  HostBlock<ApproximateClustersView> block({from.shape.events, from.shape.modules, from.shape.clusters}, stream);
  ApproximateClustersView to = block.view();
  std::ranges::copy(from.module_offsets, to.module_offsets.begin());
  for (std::uint32_t i = 0; i < from.shape.clusters; ++i)
    approximation::approximate(from, i, charges[i], barycenters[i], to);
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
