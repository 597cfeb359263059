#pragma once

#include "dataformats/cabling.hpp"
#include "plugins/monitor/counters.hpp"
#include "plugins/monitor/result.hpp"

namespace stripunpack::monitor {

/// Adds counters on the host, which have seen `events` of one run, to the tables of `result`.
void read_out(CountersView counters, const CablingView& cabling, const Occurrences& events, Result& result);

}  // namespace stripunpack::monitor
