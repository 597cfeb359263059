#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>

#include "pipeline/batch.hpp"
#include "pipeline/job.hpp"
#include "pipeline/parameters.hpp"
#include "pipeline/summary.hpp"

namespace stripunpack {

/// What a section of the configuration becomes. There is one object for the whole job.
class Component {
 public:
  virtual ~Component() = default;

  /// Binds the parameters to members. It does nothing else, because it also serves `--help`.
  virtual void declare(Parameters& /*parameters*/) {}
  /// Called before the first event, with the members set. Says here what it reads and writes.
  virtual void start(Job& job) = 0;
  /// Called after the last event, also when the job has failed. It adds what the component has counted.
  virtual void finish(Report& /*report*/) {}
};

/// Delivers events in two steps, so that only finding them is serial.
class Source : public Component {
 public:
  struct Claim {
    /// How many events were taken; 0 at the end of the input.
    std::uint64_t events = 0;
    /// Fills a batch with their ids and products. It runs in parallel with other loads, and may leave events out.
    std::function<void(Batch&)> load;
    /// Their size, roughly. It decides how many are asked for next; 0 if it is not known.
    std::uint64_t bytes = 0;
  };

  struct Quota {
    std::uint64_t events;
    /// It matters where events grow from one claim to the next. A single event may be larger.
    std::uint64_t bytes = std::numeric_limits<std::uint64_t>::max();
  };

  /// Takes events of one run, within the quota. If the input is damaged, the events before the damage are claimed
  /// first, and the next call throws.
  virtual Claim claim(Quota most) = 0;
};

/// Works on one batch at a time. Each stream has its own instances, so a module needs no locks.
class Module {
 public:
  enum class Next : std::uint8_t { done, produce_again };

  virtual ~Module() = default;

  /// Queues GPU work on the batch's stream, or does CPU work, and puts its products. It never waits for the GPU.
  virtual void acquire(Batch& batch) = 0;
  /// Called once the stream has finished that work. It may queue a further step, and ask to be called after that too.
  virtual Next produce(Batch& /*batch*/) { return Next::done; }
};

/// A component that makes a `Module` for each stream.
class Producer : public Component {
 public:
  virtual std::unique_ptr<Module> make_module(const Stream& stream) = 0;
};

/// A component that sees each finished batch, one at a time and in input order.
class Writer : public Component {
 public:
  virtual void write(Batch& batch) = 0;
};

}  // namespace stripunpack
