#include <algorithm>
#include <vector>

#include "plugins/cluster/clustering.hpp"
#include "plugins/cluster/hybrid.hpp"
#include "plugins/cluster/reference/module_clusters.hpp"
#include "plugins/suppress/reference/suppress_channel.hpp"
#include "plugins/unpack/reference/unpack.hpp"

namespace stripunpack::reference {
namespace {

bool has_hybrid_mark(std::span<const Digi> channel) {
  std::array<std::uint32_t, apvs_per_channel> high{};
  for (const Digi& digi : channel) {
    if (digi.adc >= hybrid::least_adc) ++high[digi.strip % strips_per_channel / strips_per_apv];
  }
  return high[0] == strips_per_apv || high[1] == strips_per_apv;
}

std::uint16_t saturated(std::uint16_t adc) {
  if (adc <= 253) return adc;
  return adc == 1023 ? 255 : 254;
}

/// Adds the digis that a channel brings to clustering, with 8-bit values.
void add_channel(const DigisView& all, std::uint32_t event, std::uint32_t row, const Conditions& conditions,
                 const ClusterConfig& config, std::vector<Digi>& module) {
  const Range range = all.of_row(event, row);
  fed::Packing packing = fed::Packing::bits8;
  const std::size_t first = module.size();
  if (all.kind_of(event, row) == ChannelKind::zero_suppressed) {
    packing = all.packing_of(event, row);
    for (std::uint32_t i = range.begin; i < range.end; ++i) module.push_back({all.strip[i], all.adc[i]});
  } else {
    const KeptStrips kept =
        suppress_channel({row, all.kind_of(event, row), &all.adc[range.begin]}, conditions, config.suppression);
    for (std::uint32_t i = 0; i < kept.count; ++i) {
      module.push_back({static_cast<std::uint16_t>(all.cabling.first_strip(row) + kept.strip[i]), kept.adc[i]});
    }
  }
  if (config.stops_at_hybrid && packing == fed::Packing::bits10 && has_hybrid_mark(std::span(module).subspan(first))) {
    hybrid::refuse(all.cabling, row);
  }
  if (config.remove_apv_shots) {
    const std::vector<Digi> cleaned = without_shots(std::span(module).subspan(first));
    module.resize(first);
    module.insert(module.end(), cleaned.begin(), cleaned.end());
  }
  for (Digi& digi : std::span(module).subspan(first)) {
    digi.adc = config.saturate && packing != fed::Packing::bits8 ? saturated(digi.adc) : digi.adc % 256;
  }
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

Clusters cluster(const DigisView& digis, const Conditions& conditions, const ClusterConfig& config,
                 const Stream& stream) {
  const ClustersView::Shape shape{.events = digis.shape.events, .modules = digis.cabling.shape.modules};
  std::vector<Cluster> clusters;
  std::vector<std::uint32_t> module_offsets{0};
  for (std::uint32_t event = 0; event < shape.events; ++event) {
    for (std::uint32_t module = 0; module < shape.modules; ++module) {
      std::vector<Digi> own;
      own.reserve(digis.of_module(event, module).size());
      const Range rows = digis.cabling.rows_of(module);
      for (std::uint32_t row = rows.begin; row < rows.end; ++row)
        add_channel(digis, event, row, conditions, config, own);
      cluster_module(own, Sensor(conditions, module), config, clusters);
      module_offsets.push_back(clusters.size());
    }
  }
  return {to_columns(shape, module_offsets, clusters, stream), conditions.cabling()};
}

}  // namespace

Clustered cluster_raw(RawEvent& raw, const Conditions& conditions, ClusterState& state) {
  ClusterConfig config = state.config;
  config.remove_apv_shots = false;
  Unpacked unpacked = unpack(raw, conditions.cabling(), config.reading, state.faults, state.stream);
  Clusters clusters = cluster(unpacked.digis.host(), conditions, config, state.stream);
  return {std::move(unpacked), std::move(clusters)};
}

Clusters cluster_digis(Digis& digis, const Conditions& conditions, ClusterState& state) {
  return cluster(digis.host(), conditions, state.config, state.stream);
}

}  // namespace stripunpack::reference
