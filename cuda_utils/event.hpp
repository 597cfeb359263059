#pragma once

#include "cuda_utils/stream.hpp"

namespace stripunpack {

/// A CUDA event: a point in a stream, with the time at which the device reached it.
class Event {
 public:
  Event();
  ~Event();
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void record(const Stream& stream);

  /// Waits for this event.
  double seconds_since(const Event& earlier) const;

 private:
  CUevent_st* event_ = nullptr;
};

}  // namespace stripunpack
