#include "pipeline/stream_watcher.hpp"

#include <algorithm>
#include <iterator>

namespace stripunpack {

StreamWatcher::StreamWatcher() : thread_([this](const std::stop_token& stop) { poll_until(stop); }) {}

void StreamWatcher::watch(const Stream& stream, Callback callback) {
  {
    const std::scoped_lock lock(mutex_);
    arrived_.push_back({&stream, std::move(callback)});
  }
  arrival_.notify_one();
}

void StreamWatcher::poll_until(const std::stop_token& stop) {
  std::vector<Watched> busy;
  while (!stop.stop_requested()) {
    {
      std::unique_lock lock(mutex_);
      if (busy.empty()) arrival_.wait(lock, stop, [&] { return !arrived_.empty(); });
      std::ranges::move(arrived_, std::back_inserter(busy));
      arrived_.clear();
    }
    std::erase_if(busy, [](const Watched& watched) {
      std::exception_ptr error;
      try {
        watched.stream->select_device();
        if (!watched.stream->is_idle()) return false;
      } catch (...) {
        error = std::current_exception();
      }
      watched.callback(error);
      return true;
    });
    std::this_thread::yield();
  }
}

}  // namespace stripunpack
