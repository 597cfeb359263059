#pragma once

#include <cstdint>

#include "dataformats/cabling.hpp"

/// In hybrid mode a FED sends some APVs whole, as (value - pedestal + 1024) / 2, and no header says so. The values give
/// it away: an APV has the *mark* if its channel has 10-bit packing, all its strips have a digi, and none is below
/// `least_adc`. Ordinary data cannot have it, because the FED subtracts the median.
namespace stripunpack::hybrid {

inline constexpr std::uint32_t least_adc = 256;

/// Throws the `ConfigError` for an APV with the mark, on the channel of `row`.
[[noreturn]] void refuse(const CablingView& cabling, std::uint32_t row);

}  // namespace stripunpack::hybrid
