#pragma once

#include <cstdint>
#include <vector>

#include "plugins/monitor/module_health.hpp"

// Finds dead and hot strips. docs/monitoring.md gives the reasons for the rules and their numbers.

namespace stripunpack::monitor {

/// The median of an APV below which none of its strips is called dead.
inline constexpr Count least_median_for_dead = 50;

struct StripHealth {
  ChannelKey channel;
  std::uint32_t strip;  ///< in the module, or without a cabling in the channel
  Health health;
  Count digis;
  Count expected;  ///< the median of its APV
};

struct StripFindings {
  std::vector<StripHealth> strips;  ///< the dead and hot ones
  std::size_t apvs = 0;
  std::size_t quiet_apvs = 0;  ///< with too few digis to tell dead strips
};

StripFindings judge_strips(const MonitorResult& result);

}  // namespace stripunpack::monitor
