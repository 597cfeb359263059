#pragma once

#include "benchmarks/results.hpp"
#include "benchmarks/workload.hpp"

namespace stripunpack::bench {

/// A trigger's use of the embedding interface: one event a call, a pageable buffer for each FED, clusters back on the
/// host.
struct CallCase {
  bool is_scattered = false;  ///< an event's buffers are spread over the heap, and not one behind the other
  bool blocks = false;        ///< `process`, and no callback
  bool fills_slot = false;    ///< the host puts the bytes into `slot`, which is its own work and is not counted
};

/// The rate is that of `threads` threads that call as fast as they can. CPU time and latency are those of 4 threads
/// with 2,000 calls a second between them, which is about what one GPU of an HLT node gets.
CaseResult time_calls(Workload& work, const CallCase& timed, unsigned threads);

}  // namespace stripunpack::bench
