#pragma once

#include <span>

#include "cuda_utils/kernel_attributes.hpp"
#include "plugins/monitor/rules.hpp"

namespace stripunpack::monitor {

/// Counts a batch. `totals` has a row of `PerEvent` for each of its events.
void count_on_host(const MonitoredViews& seen, std::span<const Count> event_numbers, const CountersView& counters,
                   Count* totals);
/// Queues the same. Only the event numbers are on the host.
void count_on_device(const MonitoredViews& seen, std::span<const Count> event_numbers, const CountersView& counters,
                     Count* totals, const Stream& stream);

KernelAttributes count_attributes();

}  // namespace stripunpack::monitor
