#include "api/cuda/host_streams.hpp"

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

Mark::Mark(int device, cudaStream_t stream) : device_(device), stream_(stream) {
  check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "creating an event");
}

Mark::~Mark() { check_later(cudaEventDestroy(event_)); }

void Mark::set() { check(cudaEventRecord(event_, stream_), "recording an event"); }
void Mark::select_device() const { check(cudaSetDevice(device_), "selecting the device"); }
bool Mark::query() { return is_ready(cudaEventQuery(event_)); }
void Mark::synchronize() { check(cudaEventSynchronize(event_), running); }

BorrowedStream::BorrowedStream(int device, cudaStream_t stream) : stream_(stream), end_(device, stream) {
  if (stream == cudaStreamPerThread) throw ConfigError("cudaStreamPerThread cannot be used; give a stream of its own");
}

void BorrowedStream::give_back() noexcept {
  const std::scoped_lock lock(mutex_);
  is_given_back_ = true;
  try {
    end_.set();
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): on a device that has failed, no work is left
  }
}

bool BorrowedStream::query() {
  const std::scoped_lock lock(mutex_);
  return is_given_back_ ? end_.poll() : is_ready(cudaStreamQuery(stream_));
}

void BorrowedStream::synchronize() {
  const std::scoped_lock lock(mutex_);
  if (!is_given_back_) end_.set();
  end_.wait();
}

}  // namespace stripunpack::gpu
