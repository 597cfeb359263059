#pragma once

#include <sys/timerfd.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <system_error>

namespace stripunpack {

/// Lets a thread sleep until a time that other threads may change, without waking it for that. Unlike a timed wait,
/// which the kernel may prolong by 50 µs, it is exact to a few.
class Timer {
 public:
  using Clock = std::chrono::steady_clock;

  Timer() : file_(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
    if (file_ < 0) throw std::system_error(errno, std::generic_category(), "cannot make a timer");
  }
  ~Timer() { ::close(file_); }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  void set(Clock::time_point time) const {
    const auto nanoseconds = std::chrono::nanoseconds(time.time_since_epoch()).count();
    const itimerspec setting{.it_value = {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000}};
    ::timerfd_settime(file_, TFD_TIMER_ABSTIME, &setting, nullptr);
  }

  /// Until the time that was set last has come.
  void wait() const {
    std::uint64_t expirations = 0;
    while (::read(file_, &expirations, sizeof expirations) < 0 && errno == EINTR) {
    }
  }

 private:
  int file_;
};

}  // namespace stripunpack
