#pragma once

#include <cstdint>

#include "dataformats/channel_locs.hpp"
#include "plugins/calibrate/sums.hpp"

// The decisions that the cpu and cuda back ends share.

namespace stripunpack::calibration {

/// Added to a level, it gives a positive number of `biased_bits`.
inline constexpr int bias = 4096;
inline constexpr unsigned biased_bits = 13;
/// The rank of the lower of an APV's two middle levels.
inline constexpr unsigned middle_rank = (strips_per_apv / 2) - 1;

STRIPUNPACK_HD bool is_summed(ChannelPlace place, std::uint32_t events_so_far) {
  return place.kind() == ChannelKind::virgin_raw && events_so_far < most_events;
}

STRIPUNPACK_HD int provisional_pedestal(std::uint32_t sum_of_held) {
  return static_cast<int>(((quarters * sum_of_held) + (held_events / 2)) / held_events);
}

STRIPUNPACK_HD int level_of(int value, int provisional) { return (quarters * value) - provisional; }

STRIPUNPACK_HD std::uint32_t deviation_squared(int level, int middle_levels) {
  const int deviation = (2 * level) - middle_levels;
  return static_cast<std::uint32_t>(deviation * deviation);
}

}  // namespace stripunpack::calibration
