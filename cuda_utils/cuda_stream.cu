#include <cuda/atomic>

#include <mutex>

#include "cuda_utils/check.hpp"
#include "cuda_utils/device_scope.hpp"
#include "cuda_utils/gpu.hpp"
#include "cuda_utils/kernel_graphs.hpp"

namespace stripunpack::gpu {
namespace {

constexpr const char* running = "running a stream";

/// A word of pinned memory, with a cache line to itself, through which a kernel tells the host that it has run.
struct alignas(64) Flag {
  unsigned is_set;
};

__global__ void flag_kernel(Flag* flag) {
  cuda::atomic_ref<unsigned, cuda::thread_scope_system>(flag->is_set).store(1, cuda::memory_order_release);
}

/// Pinning memory is slow, and a stream cannot own a block of the pool that holds it, so flags are kept for ever.
class SpareFlags {
 public:
  static SpareFlags& all() {
    static auto* flags = new SpareFlags;
    return *flags;
  }

  Flag* take() {
    constexpr std::size_t at_once = 256;
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) {
      Flag* more = nullptr;
      check(cudaHostAlloc(&more, at_once * sizeof(Flag), cudaHostAllocPortable), "allocating pinned memory");
      for (std::size_t i = 0; i < at_once; ++i) spare_.push_back(more + i);
    }
    Flag* flag = spare_.back();
    spare_.pop_back();
    return flag;
  }

  void give_back(Flag* flag) {
    const std::scoped_lock lock(mutex_);
    spare_.push_back(flag);
  }

 private:
  std::mutex mutex_;
  std::vector<Flag*> spare_;
};

/// Its mark is a kernel that sets a flag. So testing the mark costs no call to the driver, and does not depend on what
/// a host program has queued after it.
class CudaStream final : public Timeline {
 public:
  CudaStream(int device, std::optional<cudaStream_t> borrowed)
      : device_(device), is_borrowed_(borrowed), stream_(borrowed.value_or(nullptr)) {
    if (stream_ == cudaStreamPerThread)
      throw ConfigError("cudaStreamPerThread cannot be used; give a stream of its own");
    select(device);
    if (!borrowed) check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  }

  ~CudaStream() override {
    const DeviceScope scope(device_);
    graphs_ = {};
    if (!is_borrowed_) check_later(cudaStreamDestroy(stream_));
    if (end_ != nullptr) check_later(cudaEventDestroy(end_));
    if (flag_ != nullptr && query_mark()) SpareFlags::all().give_back(flag_);
  }

  cudaStream_t id() const override { return stream_; }
  void select_device() const override { select(device_); }

  void launch(const KernelLaunch& launch) override {
    const std::scoped_lock lock(mutex_);
    is_collecting_ ? collected_.push_back(launch) : launch_now(launch, stream_);
  }

  void collect_launches() override {
    const std::scoped_lock lock(mutex_);
    is_collecting_ = true;
  }

  bool is_collecting() const override { return is_collecting_; }

  void flush() override {
    const std::scoped_lock lock(mutex_);
    if (collected_.empty()) return;
    for (const KernelLaunch& launch : std::exchange(collected_, {})) launch_now(launch, stream_);
  }

  void give_back() noexcept override {
    const std::scoped_lock lock(mutex_);
    if (!is_borrowed_) return;
    const DeviceScope scope(device_);
    check_later(cudaEventCreateWithFlags(&end_, cudaEventDisableTiming));
    check_later(cudaEventRecord(end_, stream_));
  }

 private:
  bool query() override {
    const DeviceScope scope(device_);
    const std::scoped_lock lock(mutex_);
    const cudaError_t result = end_ != nullptr ? cudaEventQuery(end_) : cudaStreamQuery(stream_);
    if (result == cudaErrorNotReady) return false;
    check(result, running);
    return collected_.empty();
  }

  void synchronize() override {
    const DeviceScope scope(device_);
    flush();
    // Only a stream that can be given back meanwhile keeps others waiting too.
    const auto lock = is_borrowed_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
    check(end_ != nullptr ? cudaEventSynchronize(end_) : cudaStreamSynchronize(stream_), running);
  }

  void record_mark() override {
    if (flag_ == nullptr) flag_ = SpareFlags::all().take();
    std::atomic_ref(flag_->is_set).store(0, std::memory_order_relaxed);
    KernelLaunch mark{reinterpret_cast<const void*>(flag_kernel), {1, 1}, 1, 0};
    mark.add(flag_);

    const std::scoped_lock lock(mutex_);
    if (!std::exchange(is_collecting_, false) || collected_.empty()) return launch_now(mark, stream_);
    std::vector<KernelLaunch> sequence = std::exchange(collected_, {});
    sequence.push_back(mark);
    graphs_.launch(sequence, stream_);
    collected_ = std::move(sequence);  // for its capacity
    collected_.clear();
  }

  bool query_mark() override { return std::atomic_ref(flag_->is_set).load(std::memory_order_acquire) != 0; }

  int device_;
  bool is_borrowed_;
  cudaStream_t stream_;
  Flag* flag_ = nullptr;

  std::mutex mutex_;           ///< for the rest, because pools ask about a stream from any thread
  cudaEvent_t end_ = nullptr;  ///< of our work on a borrowed stream that has been given back
  bool is_collecting_ = false;
  std::vector<KernelLaunch> collected_;
  KernelGraphs graphs_;
};

}  // namespace

std::shared_ptr<Timeline> make_stream(int device, std::optional<cudaStream_t> borrowed) {
  return std::make_shared<CudaStream>(device, borrowed);
}

}  // namespace stripunpack::gpu
