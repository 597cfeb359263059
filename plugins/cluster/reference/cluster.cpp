#include "plugins/cluster/reference/cluster.hpp"

#include <algorithm>
#include <vector>

#include "plugins/cluster/reference/module_clusters.hpp"
#include "plugins/cluster/reference/shots.hpp"
#include "plugins/suppress/reference/suppress_channel.hpp"

namespace stripunpack::reference {
namespace {

std::vector<Digi> digis_of_module(const DigisView& all, std::uint32_t event, std::uint32_t module,
                                  const Conditions& conditions, const ClusterConfig& config) {
  std::vector<Digi> digis;
  digis.reserve(all.of_module(event, module).size());
  for (std::uint32_t row = all.cabling.rows_of(module).begin; row < all.cabling.rows_of(module).end; ++row) {
    const Range range = all.of_row(event, row);
    if (all.kind_of(event, row) == ChannelKind::zero_suppressed) {
      for (std::uint32_t i = range.begin; i < range.end; ++i) digis.push_back({all.strip[i], all.adc[i]});
      continue;
    }
    const KeptStrips kept =
        suppress_channel({row, all.kind_of(event, row), &all.adc[range.begin]}, conditions, config.suppression);
    for (std::uint32_t i = 0; i < kept.count; ++i) {
      digis.push_back({static_cast<std::uint16_t>(all.cabling.first_strip(row) + kept.strip[i]), kept.adc[i]});
    }
  }
  return config.remove_apv_shots ? without_shots(digis) : digis;
}

HostBlock<ClustersView> to_columns(ClustersView::Shape shape, const std::vector<std::uint32_t>& module_offsets,
                                   const std::vector<Cluster>& clusters, const Stream& stream) {
  shape.clusters = clusters.size();
  for (const Cluster& cluster : clusters) shape.amplitudes += cluster.amplitudes.size();
  HostBlock<ClustersView> block(shape, stream);
  ClustersView columns = block.view();
  columns.counts[0] = shape.clusters;
  columns.counts[1] = shape.amplitudes;
  std::ranges::copy(module_offsets, columns.module_offsets.begin());
  columns.amplitude_offsets[0] = 0;
  for (std::uint32_t i = 0; i < shape.clusters; ++i) {
    columns.first_strip[i] = clusters[i].first_strip;
    std::ranges::copy(clusters[i].amplitudes, &columns.amplitudes[columns.amplitude_offsets[i]]);
    columns.amplitude_offsets[i + 1] = columns.amplitude_offsets[i] + clusters[i].amplitudes.size();
  }
  return block;
}

}  // namespace

Clusters cluster(const DigisView& digis, const Conditions& conditions, const ClusterConfig& config,
                 const Stream& stream) {
  const ClustersView::Shape shape{.events = digis.shape.events, .modules = digis.cabling.shape.modules};
  std::vector<Cluster> clusters;
  std::vector<std::uint32_t> module_offsets{0};
  for (std::uint32_t event = 0; event < shape.events; ++event) {
    for (std::uint32_t module = 0; module < shape.modules; ++module) {
      cluster_module(digis_of_module(digis, event, module, conditions, config), Sensor(conditions, module), config,
                     clusters);
      module_offsets.push_back(clusters.size());
    }
  }
  return {to_columns(shape, module_offsets, clusters, stream), conditions.cabling()};
}

}  // namespace stripunpack::reference
