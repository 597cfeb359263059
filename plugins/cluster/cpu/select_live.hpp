#pragma once

#include <array>
#include <cstdint>

#include "plugins/cluster/cpu/tile_digis.hpp"
#include "plugins/cluster/rules.hpp"

namespace stripunpack::cpu {

/// The live digis of a tile, in *runs* of neighbouring strips of one channel.
struct LiveRuns {
  std::uint32_t runs = 0;
  std::array<std::uint16_t, TileDigis::capacity> starts{};  ///< of each run, and the end of the last
  std::array<LiveDigi, TileDigis::capacity> digis{};
  std::array<float, TileDigis::capacity> variances{};
};

/// All that can be done to each digi alone, a vector at a time. `weights` begin at the tile's first APV.
void select_live(TileDigis& digis, const TileRules& rules, const float* weights, LiveRuns& live);

}  // namespace stripunpack::cpu
