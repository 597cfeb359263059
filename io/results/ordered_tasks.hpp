#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace stripunpack {

/// Runs tasks in parallel, and the steps that they return one at a time, in the order of the tasks. So a writer
/// compresses on many threads, and only one is in its file. The threads are its own, since a child of `fork` would have
/// none of a process-wide pool.
///
/// After a task or a step has thrown, no more steps run, and `submit` and `finish` throw the same.
class OrderedTasks {
 public:
  using Step = std::function<void()>;
  using Task = std::function<Step()>;

  /// A thread waits up to `patience` to run its task's step itself, which then finds its data in the cache.
  OrderedTasks(unsigned threads, std::size_t most_pending, std::chrono::microseconds patience = {})
      : most_threads_(threads), most_pending_(most_pending), patience_(patience) {}

  /// Waits while `most_pending` tasks are not done, which bounds the memory that they hold.
  void submit(Task task);
  /// Waits for all steps.
  void finish();

 private:
  void work(const std::stop_token& stop);
  void wait_for_turn(std::uint64_t turn) const;
  void attempt(std::unique_lock<std::mutex>& lock, const std::function<void()>& work);

  unsigned most_threads_;
  std::size_t most_pending_;
  std::chrono::microseconds patience_;

  std::mutex mutex_;
  std::condition_variable_any arrival_;
  std::condition_variable progress_;
  std::deque<Task> waiting_;
  std::uint64_t started_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  std::deque<Step> steps_;  ///< one for each pending task; empty until that has returned, and again once it runs
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;  ///< last, so that they end first
};

}  // namespace stripunpack
