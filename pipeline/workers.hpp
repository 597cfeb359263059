#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace stripunpack {

/// The threads of one job, which take tasks in the order of their arrival.
///
/// They are not those of a process-wide pool such as oneTBB's, because a child of `fork` would have none of those, and
/// jobs side by side would share one limit.
class Workers {
 public:
  explicit Workers(unsigned threads);

  /// The task must not throw.
  void submit(std::function<void()> task);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any arrival_;
  std::deque<std::function<void()>> tasks_;
  std::atomic<bool> has_tasks_ = false;
  std::size_t spinning_ = 0;
  std::vector<std::jthread> threads_;  ///< last, so that they end first
};

}  // namespace stripunpack
