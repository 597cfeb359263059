#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

/// Stands for a framework's scheduler, such as a oneTBB arena: a worker for each core runs the tasks.
class TaskQueue {
 public:
  TaskQueue() {
    while (workers_.size() < std::max(1U, std::thread::hardware_concurrency())) {
      workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
  }

  void enqueue(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push(std::move(task));
    arrived_.notify_one();
  }

 private:
  void work(const std::stop_token& stop) {
    for (std::unique_lock lock(mutex_); arrived_.wait(lock, stop, [&] { return !tasks_.empty(); }); lock.lock()) {
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop();
      lock.unlock();
      task();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::queue<std::function<void()>> tasks_;
  std::vector<std::jthread> workers_;
};
