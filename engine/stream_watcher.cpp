#include "engine/stream_watcher.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>

namespace stripunpack {

StreamWatcher::StreamWatcher() : thread_([this](const std::stop_token& stop) { poll_until(stop); }) {}

void StreamWatcher::watch(const Stream& stream, Callback callback) {
  stream.timeline()->set_mark();
  const std::scoped_lock lock(mutex_);
  arrived_.push_back({&stream, std::move(callback)});
  arrival_.notify_one();
}

bool StreamWatcher::has_called_back(const Watched& watched) {
  std::exception_ptr error;
  try {
    watched.stream->select_device();
    if (!watched.stream->timeline()->has_reached_mark()) return false;
  } catch (...) {
    error = std::current_exception();
  }
  watched.callback(error);
  return true;
}

void StreamWatcher::poll_until(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  // Each poll takes a lock of the driver, and so slows the launches of other threads. Streams mostly finish in the
  // order of their arrival, so most rounds end at the first that is busy, and there is a pause between rounds.
  constexpr std::chrono::microseconds pause(10);
  constexpr unsigned rounds_per_full_round = 32;

  std::vector<Watched> busy;
  for (unsigned round = 1; !stop.stop_requested(); ++round) {
    {
      std::unique_lock lock(mutex_);
      if (busy.empty()) arrival_.wait(lock, stop, [&] { return !arrived_.empty(); });
      std::ranges::move(arrived_, std::back_inserter(busy));
      arrived_.clear();
    }
    if (round % rounds_per_full_round == 0) {
      std::erase_if(busy, has_called_back);
    } else {
      busy.erase(busy.begin(), std::ranges::find_if_not(busy, has_called_back));
    }
    for (const auto next = Clock::now() + pause; Clock::now() < next;) std::this_thread::yield();
  }
}

}  // namespace stripunpack
