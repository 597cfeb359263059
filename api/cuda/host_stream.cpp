#include "api/cuda/host_stream.hpp"

#include "cuda_utils/check.hpp"

namespace stripunpack::gpu {
namespace {

constexpr const char* running = "running a stream";

bool is_ready(cudaError_t answer) {
  if (answer == cudaErrorNotReady) return false;
  check(answer, running);
  return true;
}

}  // namespace

std::optional<int> exchange_device(int device) noexcept {
  int former = device;
  check_later(cudaGetDevice(&former));
  check_later(cudaSetDevice(device));
  return former == device ? std::nullopt : std::optional(former);
}

HostStream::HostStream(const Stream& own, std::optional<cudaStream_t> borrowed)
    : own_(own.timeline()), stream_(borrowed.value_or(own.handle())) {
  if (stream_ == cudaStreamPerThread) throw ConfigError("cudaStreamPerThread cannot be used; give a stream of its own");
  check(cudaEventCreateWithFlags(&mark_, cudaEventDisableTiming), "creating an event");
}

HostStream::~HostStream() { check_later(cudaEventDestroy(mark_)); }

void HostStream::record_mark() { check(cudaEventRecord(mark_, stream_), "recording an event"); }

bool HostStream::query_mark() { return is_ready(cudaEventQuery(mark_)); }

void HostStream::give_back() noexcept {
  const std::scoped_lock lock(mutex_);
  is_given_back_ = true;
  check_later(cudaEventRecord(mark_, stream_));
}

bool HostStream::query() {
  const std::scoped_lock lock(mutex_);
  return is_given_back_ ? query_mark() : is_ready(cudaStreamQuery(stream_));
}

void HostStream::synchronize() {
  const std::scoped_lock lock(mutex_);
  check(is_given_back_ ? cudaEventSynchronize(mark_) : cudaStreamSynchronize(stream_), running);
}

}  // namespace stripunpack::gpu
