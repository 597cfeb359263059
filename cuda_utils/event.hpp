#pragma once

#include "cuda_utils/stream.hpp"

namespace stripunpack {

/// A CUDA event: a point in a stream, with the time at which the device reached it.
class TimedEvent {
 public:
  TimedEvent();
  ~TimedEvent();
  TimedEvent(const TimedEvent&) = delete;
  TimedEvent& operator=(const TimedEvent&) = delete;

  void record(const Stream& stream);

  /// Waits for this event.
  double seconds_since(const TimedEvent& earlier) const;

 private:
  CUevent_st* event_ = nullptr;
};

}  // namespace stripunpack
