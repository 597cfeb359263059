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

/// See `Timeline::add_at_mark`.
struct Additions {
  struct One {
    std::uint64_t* sum;
    const std::uint32_t* number;
  };
  std::array<One, 4> all;
  std::size_t count;
};

__global__ void mark_kernel(Flag* flag, const __grid_constant__ Additions additions) {
  for (std::size_t i = 0; i < additions.count; ++i) *additions.all[i].sum += *additions.all[i].number;
  if (flag == nullptr) return;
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

  void add_at_mark(std::uint64_t* sum, const std::uint32_t* number) override {
    if (additions_.count == additions_.all.size()) launch(next_mark(nullptr));
    additions_.all[additions_.count++] = {sum, number};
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
  KernelLaunch next_mark(Flag* flag) {
    KernelLaunch mark{reinterpret_cast<const void*>(mark_kernel), {1, 1}, 1, 0};
    mark.add(flag);
    mark.add(std::exchange(additions_, {}));
    return mark;
  }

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
    const KernelLaunch mark = next_mark(flag_);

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
  Additions additions_{};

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
