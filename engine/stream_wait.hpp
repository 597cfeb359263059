#pragma once

#include <exception>

#include "cuda_utils/stream.hpp"
#include "support/timer.hpp"

namespace stripunpack {

/// Waiting for a stream's mark without spinning: it says when to look next. It learns how long the stream's work takes,
/// so that the first look is mostly the last.
class StreamWait {
 public:
  using Clock = Timer::Clock;

  explicit StreamWait(const Stream& stream) : timeline_(stream.timeline()) {}

  /// Marks the work that is queued now.
  void start();
  /// Whether that work has finished or failed. If not, `due` is after `now`.
  bool has_ended(Clock::time_point now) noexcept;
  Clock::time_point due() const { return due_; }
  /// How it has failed, or null.
  const std::exception_ptr& error() const { return error_; }

 private:
  using Microseconds = std::chrono::duration<double, std::micro>;

  void learn(bool was_in_time);

  std::shared_ptr<Timeline> timeline_;
  Clock::time_point start_;
  Clock::time_point due_;
  Clock::time_point next_poll_;
  bool is_late_ = false;
  std::exception_ptr error_;

  Microseconds expected_{50};
  int streak_ = 0;  ///< how often in a row the work was late, or if negative, in time
};

}  // namespace stripunpack
