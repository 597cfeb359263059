#include "pipeline/workers.hpp"

#include <chrono>

namespace stripunpack {

Workers::Workers(unsigned threads) {
  while (threads_.size() < threads) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

void Workers::submit(std::function<void()> task) {
  // The lock is held to the end, because the task may end the job and so destroy this object.
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  has_tasks_ = true;
  if (tasks_.size() > spinning_) arrival_.notify_one();
}

void Workers::work(const std::stop_token& stop) {
  // With a GPU, tasks come faster than a thread can be woken, so one that has none stays awake for a moment.
  constexpr std::chrono::milliseconds spin(1);

  std::unique_lock lock(mutex_);
  while (true) {
    const auto end = std::chrono::steady_clock::now() + spin;
    const auto may_spin = [&] { return std::chrono::steady_clock::now() < end; };
    while (tasks_.empty() && may_spin()) {
      ++spinning_;
      lock.unlock();
      while (!(has_tasks_ && lock.try_lock()) && may_spin()) std::this_thread::yield();
      if (!lock) lock.lock();
      --spinning_;
    }
    if (!arrival_.wait(lock, stop, [&] { return !tasks_.empty(); })) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    has_tasks_ = !tasks_.empty();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace stripunpack
