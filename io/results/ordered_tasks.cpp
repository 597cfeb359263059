#include "io/results/ordered_tasks.hpp"

#include <utility>

namespace stripunpack {

void OrderedTasks::submit(Task task) {
  std::unique_lock lock(mutex_);
  progress_.wait(lock, [&] { return failure_ || steps_.size() < most_pending_; });
  if (failure_) std::rethrow_exception(failure_);
  if (threads_.size() < most_threads_) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  waiting_.push_back(std::move(task));
  steps_.emplace_back();
  arrival_.notify_one();
}

void OrderedTasks::finish() {
  std::unique_lock lock(mutex_);
  progress_.wait(lock, [&] { return failure_ || steps_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void OrderedTasks::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (arrival_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !failure_ && !stop.stop_requested()) {
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    const std::uint64_t turn = started_++;
    Step step;
    attempt(lock, [&] {
      step = std::exchange(task, {})();
      wait_for_turn(turn);
    });
    steps_[turn - done_] = std::move(step);
    // Whoever finds the next step ready runs it, and those that follow.
    while (!failure_ && !steps_.empty() && steps_.front()) {
      step = std::exchange(steps_.front(), {});
      attempt(lock, [&] { std::exchange(step, {})(); });
      steps_.pop_front();
      ++done_;
      progress_.notify_one();
    }
  }
}

/// It stays awake, because waking a thread takes a good part of a step's time.
void OrderedTasks::wait_for_turn(std::uint64_t turn) const {
  const auto end = std::chrono::steady_clock::now() + patience_;
  while (done_ != turn && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

/// Does the `work` without the lock.
void OrderedTasks::attempt(std::unique_lock<std::mutex>& lock, const std::function<void()>& work) {
  lock.unlock();
  try {
    work();
    lock.lock();
  } catch (...) {
    lock.lock();
    if (!failure_) failure_ = std::current_exception();
    progress_.notify_one();
  }
}

}  // namespace stripunpack
