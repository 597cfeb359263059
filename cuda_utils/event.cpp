#include "cuda_utils/event.hpp"

#include "cuda_utils/check.hpp"

namespace stripunpack {

Event::Event() { check(cudaEventCreate(&event_), "creating an event"); }

Event::~Event() { check_later(cudaEventDestroy(event_)); }

void Event::record(const Stream& stream) { check(cudaEventRecord(event_, stream.handle()), "recording an event"); }

double Event::seconds_since(const Event& earlier) const {
  check(cudaEventSynchronize(event_), "waiting for an event");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.event_, event_), "timing events");
  return milliseconds / 1e3;
}

}  // namespace stripunpack
