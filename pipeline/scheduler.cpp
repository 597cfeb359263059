#include "pipeline/scheduler.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <limits>
#include <map>
#include <mutex>

#include "cuda_utils/trace.hpp"
#include "pipeline/stream_watcher.hpp"

namespace stripunpack {
namespace {

constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

/// Each lane goes round a loop of short tasks, until the source is empty or something has failed:
///
///     begin ─▶ advance ⇄ (the watcher waits for the stream) ─▶ (wait for its turn) ─▶ write ─▶ begin
class Scheduler {
 public:
  explicit Scheduler(const Schedule& schedule)
      : schedule_(schedule),
        // The calling thread only reports progress, so it does not count as a worker.
        parallelism_(tbb::global_control::max_allowed_parallelism, schedule.threads + 1),
        arena_(static_cast<int>(std::min<std::size_t>(schedule.threads, schedule.lanes.size())), 0),
        to_skip_(schedule.skip),
        to_claim_(schedule.most_events.value_or(never)),
        batch_events_(schedule.batching.events_per_launch.value_or(1)) {}

  Outcome run() {
    for (Lane& lane : schedule_.lanes) restart(lane);
    close_task();
    std::unique_lock lock(end_mutex_);
    while (!end_.wait_for(lock, std::chrono::milliseconds(250), [&] { return has_ended_; })) {
      schedule_.progress(events_);
    }
    outcome_.events = events_;
    return outcome_;
  }

 private:
  /// Enqueues a task that has been counted in `open_tasks_`.
  template <class Task>
  void enqueue(const Task& task) {
    arena_.enqueue([this, task] {
      task();
      close_task();
    });
  }

  void close_task() {
    if (--open_tasks_ != 0) return;
    const std::scoped_lock lock(end_mutex_);
    has_ended_ = true;
    end_.notify_one();
  }

  void restart(Lane& lane) {
    ++open_tasks_;
    enqueue([this, &lane] { begin(lane); });
  }

  void begin(Lane& lane) {
    const Source::Claim claim = claim_for(lane);
    if (claim.events != 0) advance(lane, [&] { lane.load(claim); });
  }

  Source::Claim claim_up_to(Source::Quota most) const {
    schedule_.before_claim();
    return schedule_.source->claim(most);
  }

  Source::Claim claim_for(Lane& lane) {
    const std::scoped_lock lock(source_mutex_);
    if (to_claim_ == 0 || failed_sequence_ != never) return {};
    lane.sequence = claimed_batches_++;
    Source::Claim claim;
    try {
      for (std::uint64_t taken = 1; to_skip_ != 0 && taken != 0; to_skip_ -= taken) {
        taken = claim_up_to({std::min(to_skip_, max_skip_step)}).events;
      }
      if (to_skip_ == 0) claim = claim_up_to({std::min(to_claim_, batch_events_), schedule_.batching.most_bytes()});
    } catch (...) {
      record_failure(lane);
    }
    to_claim_ = claim.events == 0 ? 0 : to_claim_ - claim.events;
    if (claim.events != 0) {
      ++outcome_.batches;
      batch_events_ =
          schedule_.batching.events_for(static_cast<double>(claim.bytes) / static_cast<double>(claim.events));
    }
    return claim;
  }

  /// Runs `first`, and then the lane as far as it gets without waiting.
  template <class First>
  void advance(Lane& lane, First first) {
    const Stream& stream = lane.batch().stream();
    try {
      stream.select_device();
      first();
      while (lane.advance()) {
        if (!stream.has_gpu()) continue;
        ++open_tasks_;
        watcher_.watch(stream, [this, &lane](const std::exception_ptr& error) { resume(lane, error); });
        return;
      }
    } catch (...) {
      record_failure(lane);
      drain(stream);
    }
    deliver(lane);
  }

  void resume(Lane& lane, const std::exception_ptr& error) {
    enqueue([this, &lane, error] {
      advance(lane, [&] {
        if (error) std::rethrow_exception(error);
      });
    });
  }

  /// Lets the queued work of a failed batch end, before what it uses is freed.
  static void drain(const Stream& stream) noexcept {
    try {
      stream.synchronize();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first error is the one to report
    }
  }

  /// Parks a finished lane until its turn. Whoever finds the next batch parked writes it, and those that follow.
  void deliver(Lane& lane) {
    if (schedule_.writers.empty()) {
      write(lane);
      restart(lane);
      return;
    }
    std::unique_lock lock(order_mutex_);
    parked_.emplace(lane.sequence, &lane);
    for (auto turn = parked_.extract(next_to_write_); !turn.empty(); turn = parked_.extract(++next_to_write_)) {
      lock.unlock();
      write(*turn.mapped());
      restart(*turn.mapped());
      lock.lock();
    }
  }

  void write(Lane& lane) {
    Batch& batch = lane.batch();
    try {
      if (lane.sequence < failed_sequence_ && !batch.events.empty()) {
        for (const auto& [name, writer] : schedule_.writers) {
          const TraceRange range(name.c_str());
          writer->write(batch);
        }
        events_ += batch.events.size();
      }
    } catch (...) {
      record_failure(lane);
    }
    batch.clear();
  }

  void record_failure(Lane& lane) {
    const std::scoped_lock lock(failure_mutex_);
    if (lane.sequence >= failed_sequence_) return;
    failed_sequence_ = lane.sequence;
    outcome_.failure = std::current_exception();
    outcome_.failed_events = lane.batch().events;
  }

  /// A claim holds a little for each event, so a long skip goes in steps.
  static constexpr std::uint64_t max_skip_step = 1024;

  const Schedule& schedule_;
  tbb::global_control parallelism_;
  tbb::task_arena arena_;

  std::mutex source_mutex_;
  std::uint64_t to_skip_;
  std::uint64_t to_claim_;
  std::uint64_t batch_events_;
  std::uint64_t claimed_batches_ = 0;

  std::mutex order_mutex_;
  std::map<std::uint64_t, Lane*> parked_;
  std::uint64_t next_to_write_ = 0;
  std::atomic<std::uint64_t> events_ = 0;

  std::mutex failure_mutex_;
  std::atomic<std::uint64_t> failed_sequence_ = never;
  Outcome outcome_;

  /// Tasks that run, are queued or wait for a stream, and `run` until it has started all lanes.
  std::atomic<std::size_t> open_tasks_ = 1;
  std::mutex end_mutex_;
  std::condition_variable end_;
  bool has_ended_ = false;

  StreamWatcher watcher_;
};

}  // namespace

Outcome run_schedule(const Schedule& schedule) { return Scheduler(schedule).run(); }

}  // namespace stripunpack
