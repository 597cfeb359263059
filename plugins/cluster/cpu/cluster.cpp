#include <memory>

#include "plugins/cluster/bounds.hpp"
#include "plugins/cluster/clustering.hpp"
#include "plugins/cluster/cpu/select_live.hpp"
#include "plugins/cluster/hybrid.hpp"

namespace stripunpack::cpu {
namespace {

/// Turns tile after tile into clusters, and appends them to the columns.
class Appender {
 public:
  Appender(const ClustersView& columns, const CablingView& cabling) : columns_(columns), cabling_(cabling) {}

  void append(const Tile& tile, const TileRules& rules, LiveRuns& runs) {
    const LiveDigis live{runs.digis.data(), runs.variances.data()};
    // Local copies, which the compiler can keep in registers across the stores of single bytes.
    ClustersView columns = columns_;
    auto [clusters, amplitudes] = used_;
    // Noted for each cluster, so the last of a row stays. That saves a branch at each new module.
    std::array<std::uint32_t, Tile::max_rows> row_ends{};
    for (std::uint32_t run = 0; run < runs.runs;) {
      Range candidate{runs.starts[run], runs.starts[run + 1]};
      while (++run < runs.runs &&
             rules.is_bridged(live.digis[candidate.end - 1].key(), live.digis[candidate.end].key())) {
        candidate.end = runs.starts[run + 1];
      }
      const ClusterSpan span = rules.judge(live, candidate);
      if (span.width == 0) continue;
      const std::uint32_t row = span.first_key / strips_per_channel;
      columns.first_strip[clusters] =
          cabling_.first_strip(tile.first_row + row) + (span.first_key % strips_per_channel);
      columns.amplitude_offsets[clusters] = amplitudes;
      write_amplitudes<true>(live.digis, candidate, span, &columns.amplitudes[amplitudes]);
      amplitudes += span.width;
      row_ends[row] = ++clusters;
    }
    for (std::uint32_t row = 0, before = used_.clusters; row < tile.rows; before = std::max(before, row_ends[row++])) {
      columns.module_offsets[modules_] = before;
      modules_ += tile.module_starts >> row & 1U;
    }
    used_ = {clusters, amplitudes};
  }

  /// Returns the shape that has been used.
  ClustersView::Shape close() {
    columns_.module_offsets[modules_] = columns_.counts[0] = used_.clusters;
    columns_.amplitude_offsets[used_.clusters] = columns_.counts[1] = used_.amplitudes;
    return columns_.fitted(columns_.counts.data());
  }

 private:
  struct Used {
    std::uint32_t clusters = 0;
    std::uint32_t amplitudes = 0;
  };

  ClustersView columns_;
  CablingView cabling_;
  Used used_;
  std::uint32_t modules_ = 0;
};

/// `read(digis, event, tile)` fills in the digis of a tile.
template <class Read>
Clusters cluster_tiles(std::uint32_t events, std::uint32_t digi_count, const Conditions& conditions,
                       const ClusterState& state, bool removes_shots, Read read) {
  const ClusterConfig& config = state.config;
  const CablingView& cabling = conditions.cabling()->host();
  const HostCalibrations& calibrations = conditions.host();
  ClustersView::Shape room = bounded_shape(events, ClusterBounds<std::uint64_t>::of_digis, digi_count, cabling, config);
  room.amplitudes += 3;  // `write_amplitudes` writes ahead
  HostBlock<ClustersView> block(room, state.stream);
  Appender appender(block.view(), cabling);
  const auto digis = std::make_unique<TileDigis>();
  const auto live = std::make_unique<LiveRuns>();
  for (std::uint32_t event = 0; event < events; ++event) {
    for (const Tile& tile : cabling.tiles) {
      read(*digis, event, tile);
      digis->suppress(tile, conditions, config.suppression);
      if (config.stops_at_hybrid) {
        if (const auto row = digis->find_hybrid_row()) hybrid::refuse(cabling, tile.first_row + *row);
      }
      if (removes_shots) digis->remove_shots();
      if (config.saturate) digis->saturate();
      const TileRules rules(config, tile, calibrations.strips.data(), cabling.detid.data());
      select_live(*digis, rules, &calibrations.weights[std::size_t{tile.first_row} * apvs_per_channel], *live);
      appender.append(tile, rules, *live);
    }
  }
  block.shrink(appender.close());
  return {std::move(block), conditions.cabling()};
}

}  // namespace

Clustered cluster_raw(RawEvent& raw, const Conditions& conditions, ClusterState& state) {
  Located located = locate(raw.host(), conditions.cabling(), state.config.reading, state.stream);
  state.faults.add(located.status.host());
  const ChannelLocsView locs = located.locs.host();
  return {std::move(located), cluster_tiles(locs.shape.events, locs.digi_offsets[locs.places.size()], conditions, state,
                                            false, [&](TileDigis& to, std::uint32_t event, const Tile& tile) {
                                              to.decode(raw.host(), locs, event, tile);
                                            })};
}

Clusters cluster_digis(Digis& digis, const Conditions& conditions, ClusterState& state) {
  const DigisView from = digis.host();
  return cluster_tiles(from.shape.events, from.shape.digis, conditions, state, state.config.remove_apv_shots,
                       [&](TileDigis& to, std::uint32_t event, const Tile& tile) { to.copy(from, event, tile); });
}

}  // namespace stripunpack::cpu
