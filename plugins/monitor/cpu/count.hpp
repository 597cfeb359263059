#pragma once

#include <span>

#include "plugins/monitor/rules.hpp"

namespace stripunpack::monitor::cpu {

/// Counts a batch. `totals` has a row of `PerEvent` for each of its events.
void count(const MonitoredViews& seen, std::span<const Count> event_numbers, const CountersView& counters,
           Count* totals);

}  // namespace stripunpack::monitor::cpu
