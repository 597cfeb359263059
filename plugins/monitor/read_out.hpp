#pragma once

#include "dataformats/cabling.hpp"
#include "plugins/monitor/counters.hpp"
#include "plugins/monitor/result.hpp"

namespace stripunpack::monitor {

/// Adds `counters` to the tables of `result`. They must be in host memory, and cover `events`, all of one run.
void read_out(CountersView counters, const CablingView& cabling, const Occurrences& events, MonitorResult& result);

}  // namespace stripunpack::monitor
