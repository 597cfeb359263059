#include "plugins/calibrate/cpu/team.hpp"

#include <algorithm>

namespace stripunpack::calibration {

Team::Team(unsigned parts) : done_(parts) {
  for (unsigned part = 0; part < parts; ++part)
    threads_.emplace_back([this, part](const std::stop_token& stop) { work(part, stop); });
}

void Team::add(Task task) {
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return given_ - std::ranges::min(done_) < most_waiting; });
  tasks_.at(given_++ % most_waiting).swap(task);
  lock.unlock();
  has_task_.notify_all();
}

void Team::work(unsigned part, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_task_.wait(lock, stop, [&] { return done_[part] < given_; })) {
    const Task& task = tasks_.at(done_[part] % most_waiting);
    lock.unlock();
    task(part);
    lock.lock();
    if (given_ - done_[part]++ == most_waiting) has_room_.notify_one();
  }
}

}  // namespace stripunpack::calibration
