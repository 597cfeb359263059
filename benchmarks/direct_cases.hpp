#pragma once

#include "benchmarks/workload.hpp"

// The cases that call `Unpacker` and `Clusterizer` from one thread. Each returns seconds for an event.

namespace stripunpack::bench {

/// Large batches that are on the device already.
double time_resident(Workload& work, TimedChain chain);
/// One event at a time from pinned memory, until its clusters are on the device.
double time_latency(Workload& work);
double time_on_host(Workload& work, TimedChain chain, Backend backend);

/// Bare copies of the events to the GPU and of their clusters back, both at once: the limit of `returned-cluster`.
double time_duplex(Workload& work);

/// Bytes a second, in large copies from pinned memory.
double measure_upload(const Stream& stream);

}  // namespace stripunpack::bench
