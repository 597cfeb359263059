#include <algorithm>
#include <cmath>

#include "dataformats/detid.hpp"
#include "plugins/approximate/approximation.hpp"

namespace stripunpack::reference {

ApproximateClusters approximate(Clusters& clusters, const Stream& stream) {
  const ClustersView from = clusters.host();
  HostBlock<ApproximateClustersView> block({from.shape.events, from.shape.modules, from.shape.clusters}, stream);
  ApproximateClustersView to = block.view();
  std::ranges::copy(from.module_offsets, to.module_offsets.begin());
  for (std::uint32_t i = 0; i < from.shape.clusters; ++i) {
    const std::span amplitudes(&from.amplitudes[from.amplitudes_of(i).begin], from.amplitudes_of(i).size());
    to.position[i] = from.charge(i) == 0 ? 0 : std::lround(from.barycenter(i) * 10);
    to.width[i] = amplitudes.size() % 256;
    to.mean_charge[i] = from.charge(i) / amplitudes.size();
    to.saturated[i] = std::ranges::search_n(amplitudes, 3, 254, std::greater_equal()).empty() ? 0 : 1;
  }
  return {std::move(block), clusters.cabling()};
}

RebuiltClusters rebuild(ApproximateClusters& clusters, const Stream& stream) {
  const ApproximateClustersView from = clusters.host();
  RebuiltClustersView::Shape shape = from.shape;
  shape.clusters -= std::ranges::count(from.width, 0);
  HostBlock<RebuiltClustersView> block(shape, stream);
  RebuiltClustersView to = block.view();
  std::uint32_t next = 0;
  to.module_offsets[0] = 0;
  for (std::uint32_t index = 0; index < shape.events * shape.modules; ++index) {
    const auto strips = static_cast<float>(strips_of_module(from.cabling.module_detid(index % shape.modules)));
    for (std::uint32_t i = from.module_offsets[index]; i < from.module_offsets[index + 1]; ++i) {
      if (from.width[i] == 0) continue;
      const float barycenter = static_cast<float>(from.position[i]) / 10;
      const auto width = static_cast<float>(from.width[i]);
      to.first_strip[next] = static_cast<std::uint16_t>(std::clamp(barycenter - (width / 2), 0.0F, strips - 1 - width));
      to.size[next] = from.width[i];
      to.amplitude[next] = from.mean_charge[i];
      to.position[next++] = from.position[i];
    }
    to.module_offsets[index + 1] = next;
  }
  return {std::move(block), clusters.cabling()};
}

}  // namespace stripunpack::reference
