#include "engine/stream_wait.hpp"

#include <algorithm>

namespace stripunpack {
namespace {

using namespace std::chrono_literals;

/// A failed stream never reaches its mark, and only the driver can tell. Asking it slows the launches of other threads.
constexpr auto poll_period = 10ms;

}  // namespace

void StreamWait::start() {
  timeline_->set_mark();
  start_ = Clock::now();
  due_ = start_ + std::chrono::duration_cast<Clock::duration>(expected_);
  next_poll_ = start_ + poll_period;
  is_late_ = false;
  error_ = nullptr;
}

bool StreamWait::has_ended(Clock::time_point now) noexcept {
  try {
    if (timeline_->has_reached_mark()) {
      learn(!is_late_);
      return true;
    }
    if (now >= next_poll_) {
      next_poll_ = now + poll_period;
      timeline_->select_device();
      timeline_->poll();
    }
  } catch (...) {
    error_ = std::current_exception();
    return true;
  }
  if (now < due_) return false;
  is_late_ = true;
  due_ = now + std::clamp<Clock::duration>((now - start_) / 12, 8us, 1ms);
  return false;
}

/// A needless look costs more than a few microseconds of sleep, so the steps settle where few waits are late.
/// They grow while the outcome stays the same. The limit keeps a small event from waiting as long as the large ones
/// before it.
void StreamWait::learn(bool was_in_time) {
  constexpr int longest_streak = 10;
  streak_ = was_in_time ? std::clamp(streak_ - 1, -longest_streak, -1) : std::clamp(streak_ + 1, 1, longest_streak);
  const double step = was_in_time ? -0.0005 * streak_ * streak_ : 0.03 * streak_;
  expected_ = std::clamp<Microseconds>(expected_ * (1 + step), 10us, 200us);
}

}  // namespace stripunpack
