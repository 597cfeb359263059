#pragma once

#include <algorithm>
#include <cstdint>

#include "dataformats/conditions.hpp"
#include "dataformats/fed_layout.hpp"
#include "plugins/suppress/suppress_config.hpp"

// The steps of zero suppression for one strip, for the cpu and cuda back ends. A median can end in .5, so common-mode
// offsets are kept doubled, as integers.

namespace stripunpack::suppression {

/// Added to a value after pedestals, it gives a positive number of `biased_bits`.
inline constexpr int bias = 1024;
inline constexpr unsigned biased_bits = 12;
/// The median of the good strips, and two more without those that stand out.
inline constexpr int iterated_medians = 3;

STRIPUNPACK_HD int subtract_pedestal(int value, int pedestal, const SuppressConfig& config) {
  constexpr int highest_pedestal = 895;  // those above stand for negative numbers
  const int difference = value - (pedestal > highest_pedestal ? pedestal - 1024 : pedestal);
  return config.pedestal_floor ? std::max(difference, 0) : difference;
}

STRIPUNPACK_HD bool stands_out(int value, int doubled_offset, StripNoise strip) {
  return static_cast<float>((2 * value) - doubled_offset) > 4 * strip.noise();
}

STRIPUNPACK_HD int subtract_common_mode(int value, int doubled_offset) { return ((2 * value) - doubled_offset) / 2; }

/// An integer is at least trunc(x) if the next one is above x.
STRIPUNPACK_HD bool reaches(int value, float factor, StripNoise strip) {
  return value + 1 > static_cast<double>(factor * strip.noise()) + 0.5 + 0.000001;
}

/// Consecutive strips, with a bit each, the first lowest. A high strip is low too.
struct Levels {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  std::uint32_t next_is_larger = 0;  ///< the next strip's value is at least that of the strip before

  STRIPUNPACK_HD void set(unsigned bit, int value, StripNoise strip, const SuppressConfig& config) {
    high |= (reaches(value, config.high_threshold, strip) ? 1U : 0U) << bit;
    low |= high | ((reaches(value, config.low_threshold, strip) ? 1U : 0U) << bit);
  }

  /// The FED's algorithm 4, for all strips at once. The two at each end lack neighbours, and have no valid bit.
  STRIPUNPACK_HD std::uint32_t kept() const {
    const std::uint32_t larger_is_low = (next_is_larger & (low >> 1U)) | (~next_is_larger & (low << 1U));
    const std::uint32_t support_before = (high << 1U) | ((low << 1U) & (low << 2U));
    const std::uint32_t support_after = (high >> 1U) | ((low >> 1U) & (low >> 2U));
    return high | (low & larger_is_low) | (~low & support_before & support_after);
  }
};

/// As the firmware writes a value in 8 bits.
STRIPUNPACK_HD std::uint32_t saturate(int value) {
  return value == static_cast<int>(fed::adc_mask) ? 255 : std::min(std::max(value, 0), 254);
}

/// In hybrid mode the firmware has more than 8 bits, and does not saturate.
STRIPUNPACK_HD std::uint32_t adc_of_kept(int value, const SuppressConfig& config) {
  return config.emulate_hybrid ? std::max(value, 0) : saturate(value);
}

// In hybrid mode the firmware sends some APVs whole, with their values halved around 512.

/// An APV with more digis counts as sent whole. One with more values that are not 0 has its baseline restored.
inline constexpr std::uint32_t most_suppressed = 64;
/// The firmware sends an APV whole if the median of its halved values is lower.
inline constexpr int least_suppressed_median = 502;

STRIPUNPACK_HD int to_hybrid(int value) { return (value + 1024) / 2; }
STRIPUNPACK_HD int from_hybrid(int adc) { return (2 * adc) - 1024; }

/// Whether a zero-suppressed channel has an APV that counts as sent whole.
STRIPUNPACK_HD bool has_whole_apv(const std::uint16_t* strips, std::uint32_t count) {
  return count > most_suppressed && (strips[most_suppressed] % strips_per_channel < strips_per_apv ||
                                     strips[count - 1 - most_suppressed] % strips_per_channel >= strips_per_apv);
}

}  // namespace stripunpack::suppression
