#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/component.hpp"
#include "pipeline/lane.hpp"

namespace stripunpack {

struct NamedWriter {
  std::string name;
  Writer* writer;
};

struct Schedule {
  Source* source;
  std::span<Lane> lanes;
  std::vector<NamedWriter> writers;
  unsigned threads;
  Batching batching;
  std::uint64_t skip;
  std::optional<std::uint64_t> most_events;
  /// Called now and then on the calling thread, with the events finished so far.
  std::function<void(std::uint64_t)> progress;
  /// Called before each claim. What it throws ends the job, as a failure of the source would.
  std::function<void()> before_claim;
};

struct Outcome {
  std::uint64_t events = 0;
  std::uint64_t batches = 0;
  /// The failure that is earliest in the input, or null. All batches before it were written, and none after it.
  std::exception_ptr failure;
  /// The events of the batch that failed, if they were known by then.
  std::vector<EventId> failed_events;
};

/// Passes the source's events through the lanes, and then through the writers in input order.
/// It returns when all work has ended, that on the GPU too.
Outcome run_schedule(const Schedule& schedule);

}  // namespace stripunpack
