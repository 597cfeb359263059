#pragma once

#include <algorithm>
#include <cstdint>

#include "cuda_utils/portability.hpp"

// What is counted. docs/monitoring.md defines each quantity.

namespace stripunpack::monitor {

/// The 64-bit type that CUDA has atomics for.
using Count = unsigned long long;

struct PerChannel {
  enum Index : std::uint8_t { missed, unsuppressed, digis, shots, medians, median_sum, size };
};

struct PerEvent {
  enum Index : std::uint8_t { fed_faults, channel_faults, live_channels, digis, shots, clusters, bytes, size };
};

/// A histogram axis with equal bins that start at 0. The last bin also holds the overflow.
struct Axis {
  std::uint32_t first;  ///< where its bins start in the array that holds all histograms of a layer
  std::uint32_t bins;
  std::uint32_t width;

  STRIPUNPACK_HD constexpr std::uint32_t end() const { return first + bins; }
  STRIPUNPACK_HD constexpr std::uint32_t bin_of(std::uint32_t value) const {
    return first + std::min(value / width, bins - 1);
  }
};

// These are functions, because a kernel cannot refer to a constant of class type.
STRIPUNPACK_HD constexpr Axis charge_axis() { return {0, 128, 8}; }
STRIPUNPACK_HD constexpr Axis width_axis() { return {charge_axis().end(), 64, 1}; }
STRIPUNPACK_HD constexpr Axis signal_to_noise_axis() { return {width_axis().end(), 128, 1}; }
STRIPUNPACK_HD constexpr Axis median_axis() { return {signal_to_noise_axis().end(), 512, 2}; }
inline constexpr std::uint32_t bins_per_layer = median_axis().end();

/// FED sizes have one histogram for the whole detector, not one for each layer.
STRIPUNPACK_HD constexpr Axis fed_size_axis() { return {0, 1024, 64}; }

}  // namespace stripunpack::monitor
