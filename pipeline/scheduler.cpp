#include "pipeline/scheduler.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <map>

#include "cuda_utils/trace.hpp"
#include "engine/executor.hpp"
#include "pipeline/workers.hpp"
#include "support/interruption.hpp"

namespace stripunpack {
namespace {

constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

/// Each executor goes round a loop of short tasks, until the source is empty or something has failed:
///
///     claim ─▶ the executor's steps ─▶ (wait for its turn) ─▶ write ─▶ (wait for the caller to take it) ─▶ claim
///
/// On a GPU an executor takes much memory, which is slow to get. So a job begins with a few, and adds one whenever the
/// writers have had to wait for a batch, unless that batch was still getting its executor's memory. A job that a writer
/// or its caller holds back never uses the others.
class Scheduler {
 public:
  Scheduler(const Sequence& sequence, const Options& options, const Resources& resources, const Caller& caller)
      : sequence_(sequence),
        batching_(resources.batching),
        caller_(caller),
        source_(*sequence.members[sequence.state.conditions == nullptr ? 0 : 1].as<Source>()),
        to_skip_(options.skip),
        to_claim_(options.events.value_or(never)),
        batch_events_(batching_.events_per_launch.value_or(1)),
        started_(sequence.state.engine.context().has_gpu() ? std::min(resources.streams, first_gpu_slots)
                                                           : resources.streams),
        active_(started_),
        workers_(std::min(resources.threads, resources.streams)) {
    Engine& engine = sequence.state.engine;
    const Executor::Dispatch dispatch = [this](std::function<void()> task) { workers_.submit(std::move(task)); };
    while (slots_.size() < resources.streams)
      slots_.push_back({{sequence, engine.context().make_stream(), engine.watcher(), dispatch}});
  }

  Outcome run() {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0, first = started_; i < first; ++i) restart(slots_[i]);
    for (std::unique_lock lock(caller_mutex_); active_ != 0; lock.lock()) {
      const std::uint64_t before = events_;
      const bool has_news =
          changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return active_ == 0 || !written_.empty(); });
      // Batches that take this long would bring the other slots in too slowly.
      while (!has_news && before != 0 && events_ == before && started_ < slots_.size()) add_slot();
      const std::vector<Slot*> written = std::exchange(written_, {});
      lock.unlock();
      attempt(0, {}, [&] { caller_.tick(events_); });
      for (Slot* slot : written) {
        Batch& batch = slot->executor.batch();
        if (slot->turn < failed_turn_) attempt(slot->turn, batch.events, [&] { caller_.take(batch); });
        restart(*slot);
      }
    }
    outcome_.events = events_;
    outcome_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return outcome_;
  }

 private:
  struct Slot {
    Executor executor;
    std::uint64_t turn = 0;  ///< the place of its batch in the input
    std::uint64_t batches = 0;
  };

  void restart(Slot& slot) {
    slot.executor.batch().clear();
    workers_.submit([this, &slot] { begin(slot); });
  }

  void begin(Slot& slot) {
    const Source::Claim claim = claim_for(slot);
    if (claim.events == 0) {
      const std::scoped_lock lock(caller_mutex_);
      if (--active_ == 0) changed_.notify_one();
      return;
    }
    const auto load = [&](Batch& batch) {
      claim.load(batch);
      ConditionsStore* store = sequence_.state.conditions;
      if (store != nullptr && !batch.events.empty()) batch.conditions = store->for_run(batch.events.front().run);
    };
    slot.executor.begin(load, sequence_.state.host_products);
    slot.executor.complete([this, &slot] { deliver(slot); });
  }

  Source::Claim claim_for(Slot& slot) {
    const auto claim_up_to = [&](Source::Quota most) {
      throw_if_interrupted();
      return source_.claim(most);
    };
    const std::scoped_lock lock(source_mutex_);
    if (to_claim_ == 0 || failed_turn_ != never) return {};
    slot.turn = outcome_.batches;
    Source::Claim claim;
    attempt(slot.turn, {}, [&] {
      for (std::uint64_t taken = 1; to_skip_ != 0 && taken != 0; to_skip_ -= taken) {
        taken = claim_up_to({std::min(to_skip_, max_skip_step)}).events;
      }
      if (to_skip_ == 0) claim = claim_up_to({std::min(to_claim_, batch_events_), batching_.most_bytes()});
    });
    to_claim_ = claim.events == 0 ? 0 : to_claim_ - claim.events;
    if (claim.events != 0) {
      ++outcome_.batches;
      batch_events_ = batching_.events_for(static_cast<double>(claim.bytes) / static_cast<double>(claim.events));
    }
    return claim;
  }

  /// Parks a finished batch until its turn. Whoever finds the next one parked writes it, and those that follow.
  void deliver(Slot& slot) {
    if (const std::exception_ptr& failure = slot.executor.failure())
      fail(slot.turn, slot.executor.batch().events, failure);
    std::unique_lock lock(order_mutex_);
    if (++slot.batches > cold_batches && slot.turn == next_to_write_) {
      const std::scoped_lock callers(caller_mutex_);
      if (started_ < slots_.size() && written_.empty()) add_slot();
    }
    parked_.emplace(slot.turn, &slot);
    for (auto turn = parked_.extract(next_to_write_); !turn.empty(); turn = parked_.extract(++next_to_write_)) {
      lock.unlock();
      write(*turn.mapped());
      lock.lock();
    }
  }

  /// With the caller's mutex held.
  void add_slot() {
    ++active_;
    restart(slots_[started_++]);
  }

  void write(Slot& slot) {
    Batch& batch = slot.executor.batch();
    if (slot.turn >= failed_turn_ || batch.events.empty()) return restart(slot);
    attempt(slot.turn, batch.events, [&] {
      for (const Member& member : sequence_.members) {
        const TraceRange range(member.section.name.c_str());
        if (auto* module = member.as<Module>()) module->write(batch);
      }
      events_ += batch.events.size();
    });
    if (!caller_.take) return restart(slot);
    const std::scoped_lock lock(caller_mutex_);
    written_.push_back(&slot);
    changed_.notify_one();
  }

  template <class Work>
  void attempt(std::uint64_t turn, const std::vector<EventId>& events, Work work) {
    try {
      work();
    } catch (...) {
      fail(turn, events, std::current_exception());
    }
  }

  void fail(std::uint64_t turn, const std::vector<EventId>& events, const std::exception_ptr& failure) {
    const std::scoped_lock lock(failure_mutex_);
    if (turn >= failed_turn_) return;
    failed_turn_ = turn;
    outcome_.failure = failure;
    outcome_.failed_events = events;
  }

  /// A claim holds a little for each event, so a long skip goes in steps.
  static constexpr std::uint64_t max_skip_step = 1024;
  static constexpr unsigned first_gpu_slots = 4;
  static constexpr unsigned cold_batches = 2;

  const Sequence& sequence_;
  const Batching& batching_;
  const Caller& caller_;
  std::deque<Slot> slots_;

  std::mutex source_mutex_;
  Source& source_;
  std::uint64_t to_skip_;
  std::uint64_t to_claim_;
  std::uint64_t batch_events_;

  std::mutex order_mutex_;
  std::map<std::uint64_t, Slot*> parked_;
  std::uint64_t next_to_write_ = 0;
  std::atomic<std::uint64_t> events_ = 0;

  std::mutex failure_mutex_;
  std::atomic<std::uint64_t> failed_turn_ = never;
  Outcome outcome_;

  std::mutex caller_mutex_;
  std::condition_variable changed_;
  std::vector<Slot*> written_;
  std::size_t started_;
  std::size_t active_;  ///< the started slots that have not yet found the source empty

  Workers workers_;  ///< last, so that they end first
};

}  // namespace

Outcome run_schedule(const Sequence& sequence, const Options& options, const Resources& resources,
                     const Caller& caller) {
  return Scheduler(sequence, options, resources, caller).run();
}

}  // namespace stripunpack
