#pragma once

#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/stream_wait.hpp"

namespace stripunpack {

/// One thread that sleeps until a busy stream is due, and then looks at all, so that no worker waits for the GPU.
///
/// Unlike a callback in the stream, it also learns of a stream that has failed, and adds no latency of the driver's.
class StreamWatcher {
 public:
  StreamWatcher() : thread_([this] { run(); }) {}
  ~StreamWatcher();

  /// Calls back once, when `wait`, which has been started, has ended. The callback runs on the watcher's thread, and
  /// must only hand work on.
  void watch(StreamWait& wait, std::function<void()> callback);

 private:
  using Clock = StreamWait::Clock;

  struct Watched {
    StreamWait* wait;
    std::function<void()> callback;
  };

  void run();
  /// The caller has the lock.
  void wake_by(Clock::time_point time);

  Timer timer_;
  std::mutex mutex_;
  std::vector<Watched> arrived_;
  Clock::time_point waking_ = Clock::time_point::max();  ///< the earliest while the thread is awake
  bool is_stopped_ = false;
  std::jthread thread_;  ///< last, so that it ends first
};

}  // namespace stripunpack
