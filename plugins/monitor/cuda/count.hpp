#pragma once

#include <span>

#include "cuda_utils/kernel_attributes.hpp"
#include "plugins/monitor/rules.hpp"

namespace stripunpack::monitor::gpu {

/// Queues the counting of a batch. `totals` has a row of `PerEvent` for each of its events. Only the event numbers are
/// on the host.
void count(const MonitoredViews& seen, std::span<const Count> event_numbers, const CountersView& counters,
           Count* totals, const Stream& stream);

KernelAttributes count_attributes();

}  // namespace stripunpack::monitor::gpu
