#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>

#include "engine/batch.hpp"
#include "engine/job.hpp"
#include "engine/parameters.hpp"
#include "engine/report.hpp"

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

/// A module's work on one stream, which has one batch at a time, and so needs no locks. Either function may be empty.
struct ModuleInstance {
  /// Queues GPU work on the batch's stream, or does CPU work, and puts the products. It never waits for the GPU.
  std::function<void(Batch&)> acquire;
  /// Called once the stream has finished that work, also if the batch has failed meanwhile.
  std::function<void(Batch&)> produce;
};

/// Makes products on every stream, or sees the finished batches, or both.
class Module : public Component {
 public:
  virtual ModuleInstance make_instance(const Stream& /*stream*/) { return {}; }
  /// A pipeline calls it for each finished batch, one at a time and in input order.
  virtual void write(Batch& /*batch*/) {}
};

/// Gives each batch its conditions.
class ConditionsStore : public Component {
 public:
  void declare(Parameters& parameters) override {
    parameters.flag("partial_cabling", may_be_partial, "go on although many channels with hits are not cabled");
  }
  void start(Job& /*job*/) override {}
  /// Null if the conditions are not known before the events.
  virtual std::shared_ptr<const Conditions> for_all_runs() const { return nullptr; }
  /// Safe from any stream.
  virtual std::shared_ptr<const Conditions> for_run(std::uint32_t /*run*/) { return for_all_runs(); }

  bool may_be_partial = false;
  /// The origins of the conditions whose cabling has been checked against an event.
  std::set<std::string> checked;
};

}  // namespace stripunpack
