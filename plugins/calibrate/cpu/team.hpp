#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace stripunpack::calibration {

/// Threads that each do their own part of every task, in the order of the tasks. None waits for another between tasks.
/// The destructor lets them finish.
class Team {
 public:
  /// It gets the number of the part, and must not throw.
  using Task = std::function<void(unsigned)>;

  explicit Team(unsigned parts);

  /// Waits only while a thread is `most_waiting` tasks behind. One thread at a time calls it.
  void add(Task task);

 private:
  static constexpr std::size_t most_waiting = 8;

  void work(unsigned part, const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any has_task_;
  std::condition_variable has_room_;
  std::array<Task, most_waiting> tasks_;  ///< a ring
  std::uint64_t given_ = 0;
  std::vector<std::uint64_t> done_;    ///< by part
  std::vector<std::jthread> threads_;  ///< last, so that they end first
};

}  // namespace stripunpack::calibration
