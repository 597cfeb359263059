#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "plugins/cluster/cpu/tile_digis.hpp"
#include "plugins/cluster/rules.hpp"

namespace stripunpack::cpu {

/// An element for each digi of a tile.
template <class T>
using ForDigis = std::array<T, TileDigis::capacity>;

/// The live digis of a tile.
struct LiveTile {
  alignas(64) ForDigis<float> noises;  ///< of all digis, like the next; steps on the way
  ForDigis<float> weights;
  ForDigis<LiveDigi> digis;
  ForDigis<float> variances;
  std::uint32_t count;
};

/// All that can be done to each digi alone, a vector at a time. `weights` begin at the tile's first APV.
void select_live(const TileDigis& digis, const TileRules& rules, const float* weights, LiveTile& live);

/// The noise is far larger than the caches, so that of a tile is fetched while the tile before it is finished. That
/// goes a few cache lines at a time, because a processor stalls or drops requests when many are open.
struct NoiseAhead {
  static constexpr int strips_per_line = 64 / sizeof(StripNoise);

  const StripNoise* strips = nullptr;  ///< the tile's
  std::span<const std::int32_t> keys;  ///< one in each line that is yet to be fetched

  void fetch(std::size_t most) {
    for (; most != 0 && !keys.empty(); --most, keys = keys.subspan(1)) __builtin_prefetch(strips + keys.front(), 0, 2);
  }
};

/// The `keys` of a `NoiseAhead`. They lie in `room`.
std::span<const std::int32_t> list_noise_lines(const TileDigis& digis, ForDigis<std::int32_t>& room);

}  // namespace stripunpack::cpu
