#include "cuda_utils/event.hpp"

#include "cuda_utils/check.hpp"

namespace stripunpack {

TimedEvent::TimedEvent() { check(cudaEventCreate(&event_), "creating an event"); }

TimedEvent::~TimedEvent() { check_later(cudaEventDestroy(event_)); }

void TimedEvent::record(const Stream& stream) { check(cudaEventRecord(event_, stream.handle()), "recording an event"); }

double TimedEvent::seconds_since(const TimedEvent& earlier) const {
  check(cudaEventSynchronize(event_), "waiting for an event");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.event_, event_), "timing events");
  return milliseconds / 1e3;
}

}  // namespace stripunpack
