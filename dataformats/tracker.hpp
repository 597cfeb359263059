#pragma once

#include <cstdint>

#include "cuda_utils/portability.hpp"

// The numbers of the strip tracker's readout.

namespace stripunpack {

inline constexpr std::uint32_t first_fed_id = 50;
inline constexpr std::uint32_t fed_count = 440;
inline constexpr std::uint32_t units_per_fed = 8;
inline constexpr std::uint32_t channels_per_unit = 12;
inline constexpr std::uint32_t channels_per_fed = units_per_fed * channels_per_unit;
inline constexpr std::uint32_t strips_per_apv = 128;
inline constexpr std::uint32_t apvs_per_channel = 2;
inline constexpr std::uint32_t strips_per_channel = apvs_per_channel * strips_per_apv;
inline constexpr std::uint32_t max_pairs_per_module = 3;
inline constexpr std::uint32_t max_strips_per_module = max_pairs_per_module * strips_per_channel;

STRIPUNPACK_HD constexpr bool is_strip_fed(std::int64_t id) {
  return id >= first_fed_id && id < first_fed_id + fed_count;
}

/// An *input* is a FED channel, cabled or not, counted through the whole tracker from 0.
inline constexpr std::uint32_t input_count = fed_count * channels_per_fed;

STRIPUNPACK_HD constexpr std::uint32_t input_of(std::uint32_t fed_id, std::uint32_t channel) {
  return ((fed_id - first_fed_id) * channels_per_fed) + channel;
}
STRIPUNPACK_HD constexpr std::uint32_t fed_of_input(std::uint32_t input) {
  return first_fed_id + (input / channels_per_fed);
}
STRIPUNPACK_HD constexpr std::uint32_t channel_of_input(std::uint32_t input) { return input % channels_per_fed; }

}  // namespace stripunpack
