#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "cuda_utils/stream.hpp"

namespace stripunpack {

/// One thread that polls the busy streams, so that no worker waits for the GPU.
///
/// Unlike a callback in the stream, polling also learns of a stream that has failed, and queues nothing on it.
class StreamWatcher {
 public:
  /// Gets the stream's error, or null. It runs on the watcher's thread, and must only hand work on.
  using Callback = std::function<void(std::exception_ptr)>;

  StreamWatcher();

  /// Calls back once, when `stream` has finished the work that is queued now, or has failed. The stream must live until
  /// then.
  void watch(const Stream& stream, Callback callback);

 private:
  struct Watched {
    const Stream* stream;
    Callback callback;
  };

  static bool has_called_back(const Watched& watched);
  void poll_until(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any arrival_;
  std::vector<Watched> arrived_;
  std::jthread thread_;  ///< last, so that it ends first
};

}  // namespace stripunpack
