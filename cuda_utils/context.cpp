#include "cuda_utils/context.hpp"

#include <cstring>
#include <new>

#include "cuda_utils/bus.hpp"
#include "cuda_utils/gpu.hpp"
#include "support/errors.hpp"

namespace stripunpack {
namespace {

class PageableMemory final : public Upstream {
 public:
  void* allocate(std::size_t bytes) override {
    void* block = ::operator new(bytes, alignment, std::nothrow);
    if (block == nullptr) throw OutOfMemory("out of host memory: " + std::to_string(bytes) + " bytes are wanted");
    return block;
  }
  void deallocate(void* block) noexcept override { ::operator delete(block, alignment); }
  void fill(void* block, std::size_t bytes, std::uint8_t value, Timeline& /*timeline*/) override {
    std::memset(block, value, bytes);
  }
  Place place() const override { return Place::host; }

 private:
  static constexpr std::align_val_t alignment{block_alignment};
};

}  // namespace

Context::Context(const ContextOptions& options)
    : device_(options.device),
      pins_freely_(device_ && options.host_pool.caching && options.host_pool.limit == PoolOptions{}.limit) {
  if (!device_) {
    host_pool_ = std::make_shared<Pool>(std::make_unique<PageableMemory>(), options.host_pool);
  } else if constexpr (with_cuda) {
    device_name_ = gpu::open(*device_);
    const gpu::Pinning pinning = pins_freely_ ? gpu::Pinning::slabs : gpu::Pinning::separate;
    host_pool_ = std::make_shared<Pool>(gpu::make_pinned_upstream(*device_, pinning), options.host_pool);
    device_pool_ = std::make_shared<Pool>(gpu::make_device_upstream(*device_), options.device_pool);
    bus_ = std::make_shared<Bus>(options.narrows_offsets);
  } else {
    throw DeviceError("no GPU is usable: this program was built without CUDA");
  }
}

Stream Context::make_stream(std::optional<CUstream_st*> borrowed) const {
  if (borrowed && !device_) throw ConfigError("a CUDA stream is given to a context that has no GPU");
  if constexpr (with_cuda) {
    if (device_) return {gpu::make_stream(*device_, borrowed), host_pool_, device_pool_, bus_};
  }
  return {std::make_shared<Timeline>(), host_pool_, nullptr};
}

PoolStatistics Context::statistics(Place place) const {
  const auto& pool = place == Place::host ? host_pool_ : device_pool_;
  return pool ? pool->statistics() : PoolStatistics{};
}

}  // namespace stripunpack
