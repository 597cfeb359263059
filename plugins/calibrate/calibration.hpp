#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "dataformats/conditions_tables.hpp"
#include "plugins/calibrate/sums.hpp"

namespace stripunpack::calibration {

struct Limits {
  std::uint32_t min_events = 100;  ///< of a channel
  float low_noise = 0.5;           ///< in units of the APV's median noise, like the next
  float high_noise = 2;
};

/// Why a strip is bad.
enum class Flaw : std::uint8_t { none, quiet, noisy, saturated, too_few_events };

/// All in the order of the cabling's rows.
struct Calibration {
  ConditionsTables tables;            ///< the connections, pedestals, noise and bad strips
  std::vector<std::uint32_t> events;  ///< for each channel
  std::vector<Flaw> flaws;            ///< for each strip
};

/// Of an even number of values.
template <class T>
float median_of(std::span<const T> values) {
  std::vector<float> sorted(values.begin(), values.end());
  const auto upper = sorted.begin() + (std::ssize(sorted) / 2);
  std::ranges::nth_element(sorted, upper);
  return (*std::max_element(sorted.begin(), upper) + *upper) / 2;
}

/// A channel with too few events gets pedestals and noise of 0, and all its strips are bad.
Calibration calibrate(const SumsView& sums, const CablingView& cabling, const Limits& limits);

}  // namespace stripunpack::calibration
