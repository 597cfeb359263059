#include <cstring>
#include <memory>

#include "plugins/cluster/bounds.hpp"
#include "plugins/cluster/clustering.hpp"
#include "plugins/cluster/cpu/candidates.hpp"
#include "plugins/cluster/hybrid.hpp"

namespace stripunpack::cpu {
namespace {

/// Few candidates come here, and inlining it would take the registers of the loop over the others.
[[gnu::noinline]] ClusterSpan judge_and_write(const TileRules& rules, LiveTile& live, Range candidate,
                                              std::uint8_t* amplitudes) {
  const ClusterSpan span = rules.judge({live.digis.data(), live.variances.data()}, candidate);
  if (span.width == 0) return span;
  std::fill_n(amplitudes, span.width, 0);
  for (const LiveDigi digi : std::span(live.digis).subspan(candidate.begin, candidate.size()))
    amplitudes[digi.key() - span.first_key] = digi.amplitude();
  return span;
}

/// Turns tile after tile into clusters, and appends them to the columns.
class Appender {
 public:
  Appender(const ClustersView& columns, const CablingView& cabling) : columns_(columns), cabling_(cabling) {}

  /// The amplitudes of a narrow cluster are copied in one move of this size, which may reach past them.
  static constexpr std::uint32_t narrow = 16;

  void append(const Tile& tile, const TileRules& rules, LiveTile& live, Sifted sifted, NoiseAhead ahead) {
    // Local copies, which the compiler can keep in registers across the stores of single bytes.
    ClustersView columns = columns_;
    auto [clusters, amplitudes] = used_;
    const std::uint8_t* pairs = &cabling_.pair[tile.first_row];
    const ClusterConfig& config = rules.config();
    // The rules have nothing to add to the sieve for a candidate without gaps up to this width.
    const std::uint32_t settled_width =
        config.charge_cut > 0 || config.max_adjacent_bad > 0 ? 0 : std::min(config.max_size, narrow);
    // Noted for each cluster, so the last of a row stays. That saves a branch at each new module.
    std::array<std::uint32_t, Tile::max_rows> row_ends{};
    for (const Candidate candidate : sifted.candidates) {
      ahead.fetch(1);
      const Range digis = candidate.digis();
      const std::uint32_t first_key = live.digis[digis.begin].key();
      ClusterSpan span{first_key, live.digis[digis.end - 1].key() - first_key + 1};
      if (!candidate.is_close_call() && span.width == digis.size() && span.width <= settled_width) [[likely]] {
        std::memcpy(&columns.amplitudes[amplitudes], sifted.amplitudes + digis.begin, narrow);
      } else {
        span = judge_and_write(rules, live, digis, &columns.amplitudes[amplitudes]);
        if (span.width == 0) continue;
      }
      const std::uint32_t row = span.first_key / strips_per_channel;
      columns.first_strip[clusters] = (pairs[row] * strips_per_channel) + (span.first_key % strips_per_channel);
      columns.amplitude_offsets[clusters] = amplitudes;
      amplitudes += span.width;
      row_ends[row] = ++clusters;
    }
    ahead.fetch(ahead.keys.size());
    close_modules(tile, row_ends);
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

  /// `row_ends` has the end of each row's clusters, or 0 if it has none.
  void close_modules(const Tile& tile, const std::array<std::uint32_t, Tile::max_rows>& row_ends) {
    std::uint32_t* offset = &columns_.module_offsets[modules_];
    std::uint32_t before = used_.clusters;
    std::uint32_t starts = tile.module_starts;
    for (const std::uint32_t row_end : std::span(row_ends).first(tile.rows)) {
      *offset = before;
      offset += starts & 1U;
      starts >>= 1U;
      before = std::max(before, row_end);
    }
    modules_ = offset - columns_.module_offsets.data();
  }

  ClustersView columns_;
  CablingView cabling_;
  Used used_;
  std::uint32_t modules_ = 0;
};

struct Workspace {
  TileDigis digis;
  ForDigis<std::int32_t> noise_lines;
  LiveTile live;
  Sieve sieve;
};

/// `read(digis, event, tile)` fills in the digis of a tile.
template <class Read>
Clusters cluster_tiles(std::uint32_t events, std::uint32_t digi_count, const Conditions& conditions,
                       const ClusterState& state, bool removes_shots, Read read) {
  const ClusterConfig& config = state.config;
  const CablingView& cabling = conditions.cabling()->host();
  const HostCalibrations& calibrations = conditions.host();
  ClustersView::Shape room = bounded_shape(events, ClusterBounds<std::uint64_t>::of_digis, digi_count, cabling, config);
  room.amplitudes += Appender::narrow;
  HostBlock<ClustersView> block(room, state.stream);
  Appender appender(block.view(), cabling);
  const auto work = std::make_unique_for_overwrite<Workspace>();
  const auto prepare = [&](std::uint32_t event, const Tile& tile) {
    TileDigis& digis = work->digis;
    read(digis, event, tile);
    digis.suppress(tile, conditions, config.suppression);
    if (config.stops_at_hybrid) {
      if (const auto row = digis.find_hybrid_row()) hybrid::refuse(cabling, tile.first_row + *row);
    }
    if (removes_shots) digis.remove_shots();
    if (config.saturate) digis.saturate();
    return NoiseAhead{&calibrations.strips[std::size_t{tile.first_row} * strips_per_channel],
                      list_noise_lines(digis, work->noise_lines)};
  };
  for (std::uint32_t event = 0; event < events; ++event) {
    prepare(event, cabling.tiles[0]);
    for (std::uint32_t i = 0; i < cabling.shape.tiles; ++i) {
      const Tile& tile = cabling.tiles[i];
      const TileRules rules(config, tile, calibrations.strips.data(), cabling.detid.data());
      const float* weights = &calibrations.weights[std::size_t{tile.first_row} * apvs_per_channel];
      select_live(work->digis, rules, weights, work->live);
      NoiseAhead ahead = i + 1 < cabling.shape.tiles ? prepare(event, cabling.tiles[i + 1]) : NoiseAhead{};
      ahead.fetch(ahead.keys.size() / 2);
      appender.append(tile, rules, work->live, sift_candidates(work->live, rules, work->sieve), ahead);
    }
  }
  block.shrink(appender.close());
  return {std::move(block), conditions.cabling()};
}

}  // namespace

Clustered cluster_raw(RawEvent& raw, const Conditions& conditions, ClusterState& state) {
  StagedDigis staged(raw.host(), conditions.cabling()->host().shape.rows, state.stream);
  Located located = locate(raw.host(), conditions.cabling(), state.config.reading, state.stream, &staged);
  state.faults.add(located.status.host());
  const ChannelLocsView locs = located.locs.host();
  const DigiSource source{raw.host(), locs, staged};
  return {std::move(located),
          cluster_tiles(locs.shape.events, locs.digi_offsets[locs.places.size()], conditions, state, false,
                        [&](TileDigis& to, std::uint32_t event, const Tile& tile) { to.decode(source, event, tile); })};
}

Clusters cluster_digis(Digis& digis, const Conditions& conditions, ClusterState& state) {
  const DigisView from = digis.host();
  return cluster_tiles(from.shape.events, from.shape.digis, conditions, state, state.config.remove_apv_shots,
                       [&](TileDigis& to, std::uint32_t event, const Tile& tile) { to.copy(from, event, tile); });
}

}  // namespace stripunpack::cpu
