#include "engine/stream_watcher.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>

namespace stripunpack {

StreamWatcher::~StreamWatcher() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  wake_by(Clock::now());
}

void StreamWatcher::watch(StreamWait& wait, std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  arrived_.push_back({&wait, std::move(callback)});
  wake_by(wait.due());
}

void StreamWatcher::wake_by(Clock::time_point time) {
  if (time < waking_) timer_.set(waking_ = time);
}

void StreamWatcher::run() {
  std::vector<Watched> busy;
  const auto take_arrivals = [&] {
    std::ranges::move(arrived_, std::back_inserter(busy));
    arrived_.clear();
  };
  for (std::unique_lock lock(mutex_); !is_stopped_;) {
    take_arrivals();
    waking_ = Clock::time_point::max();
    if (!busy.empty())
      wake_by(std::ranges::min(busy | std::views::transform([](const Watched& one) { return one.wait->due(); })));
    lock.unlock();
    timer_.wait();
    lock.lock();
    waking_ = Clock::time_point::min();
    take_arrivals();
    lock.unlock();
    // Callbacks take time, in which further streams may finish.
    const auto has_called_back = [](const Watched& one) {
      if (!one.wait->has_ended(Clock::now())) return false;
      one.callback();
      return true;
    };
    while (std::erase_if(busy, has_called_back) != 0) {
    }
    lock.lock();
  }
}

}  // namespace stripunpack
