#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <vector>

#include "engine/sequence.hpp"
#include "pipeline/options.hpp"

namespace stripunpack {

/// These are called on the thread that runs the job. What they throw ends it.
struct Caller {
  /// Called now and then, with the events finished so far.
  std::function<void(std::uint64_t)> tick;
  /// If given, it gets each batch after the modules have. It may take its time, since no worker waits for it.
  std::function<void(Batch&)> take;
};

struct Outcome {
  std::uint64_t events = 0;
  std::uint64_t batches = 0;
  double seconds = 0;
  /// The failure that is earliest in the input, or null. All batches before it were written, and none after it.
  std::exception_ptr failure;
  /// The events of the batch that failed, if they were known by then.
  std::vector<EventId> failed_events;
};

/// Passes the source's events through an executor for each stream, and then lets the modules write them in input order.
/// It returns when all work has ended, that on the GPU too.
Outcome run_schedule(const Sequence& sequence, const Options& options, const Resources& resources,
                     const Caller& caller);

}  // namespace stripunpack
