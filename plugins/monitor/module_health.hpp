#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "plugins/monitor/result.hpp"

// Finds dead and hot modules. docs/monitoring.md gives the reasons for the rules and their numbers.

namespace stripunpack::monitor {

inline constexpr std::size_t least_peers = 8;
inline constexpr double least_expected_digis = 150;

/// `unknown` has too few digis or peers to tell. `silent` has no digi, in a tracker that is silent as a whole.
enum class Health : std::uint8_t { unknown, normal, dead, hot, silent };

std::string_view name_of(Health health);

/// A module that has delivered zero-suppressed data. Its counts are floating-point, because they only go into ratios.
struct ModuleHealth {
  std::uint32_t detid = 0;
  double deliveries = 0;  ///< one for each of its channels in each event with such data
  double digis = 0;
  double expected = 0;  ///< the digis that its peers suggest
  Health health = Health::unknown;

  double rate() const { return digis / deliveries; }
};

/// Whether the channels deliver zero-suppressed data, and next to none has a digi. It needs no cabling.
bool is_tracker_silent(const MonitorResult& result);

/// In the order of detids. Empty without a cabling.
std::vector<ModuleHealth> judge_modules(const MonitorResult& result);

}  // namespace stripunpack::monitor
