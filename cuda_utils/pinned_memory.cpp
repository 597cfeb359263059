#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <utility>

#include "cuda_utils/check.hpp"
#include "cuda_utils/device_scope.hpp"
#include "cuda_utils/gpu.hpp"
#include "support/process_local.hpp"

namespace stripunpack::gpu {
namespace {

constexpr const char* doing = "allocating pinned memory";
constexpr std::size_t small_page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t largest_slab = 8 * huge_page;
/// Larger blocks would leave too much of a slab unused.
constexpr std::size_t largest_cut = largest_slab / 4;

/// A huge page begins at a multiple of its size, so a block has that much more mapped, and begins at one too.
std::byte* first_huge_page(void* mapping) {
  const auto address = reinterpret_cast<std::uintptr_t>(mapping);
  return static_cast<std::byte*>(mapping) + (round_up<std::uintptr_t>(address, huge_page) - address);
}

void require_memory(bool is_there) { check(is_there ? cudaSuccess : cudaErrorMemoryAllocation, doing); }

/// Host memory that a GPU reaches under the same address.
///
/// Pinning is much of a short job's time: each call takes over a millisecond, and more for the small pages of CUDA's
/// own memory. So this maps huge pages, and can cut many blocks from one mapping.
class PinnedMemory final : public Upstream {
 public:
  PinnedMemory(int device, Pinning pinning);

  void* allocate(std::size_t bytes) override;
  void deallocate(void* block) noexcept override;
  void fill(void* block, std::size_t bytes, std::uint8_t value, Timeline& /*timeline*/) override {
    std::memset(block, value, bytes);
  }
  Place place() const override { return Place::host; }

 private:
  /// It keeps the whole of its mapping pinned.
  using Block = std::shared_ptr<std::byte>;

  Block pin(std::size_t bytes) const;
  Block cut_from_slab(std::size_t bytes);

  int device_;
  Pinning pinning_;
  bool can_register_;
  std::map<void*, Block> blocks_;  ///< those that are not CUDA's own
  Block slab_;
  std::size_t slab_bytes_ = 0;
  std::size_t slab_used_ = 0;
};

PinnedMemory::PinnedMemory(int device, Pinning pinning) : device_(device), pinning_(pinning) {
  int has_same_addresses = 0;
  check(cudaDeviceGetAttribute(&has_same_addresses, cudaDevAttrCanUseHostPointerForRegisteredMem, device), doing);
  can_register_ = has_same_addresses != 0;
}

void* PinnedMemory::allocate(std::size_t bytes) {
  select(device_);
  if (pinning_ != Pinning::inherited && (!can_register_ || (pinning_ == Pinning::separate && bytes < huge_page))) {
    void* block = nullptr;
    check(cudaMallocHost(&block, bytes), doing);
    return block;
  }
  const Block block = pinning_ == Pinning::slabs && bytes <= largest_cut ? cut_from_slab(bytes) : pin(bytes);
  return blocks_.emplace(block.get(), block).first->first;
}

void PinnedMemory::deallocate(void* block) noexcept {
  const DeviceScope scope(device_);
  if (blocks_.erase(block) == 0) check_later(cudaFreeHost(block));
}

PinnedMemory::Block PinnedMemory::cut_from_slab(std::size_t bytes) {
  bytes = round_up(bytes, block_alignment);
  if (bytes > slab_bytes_ - slab_used_) {
    const std::size_t next = std::clamp(2 * slab_bytes_, round_up(bytes, huge_page), largest_slab);
    slab_ = pin(next);
    slab_bytes_ = next;
    slab_used_ = 0;
  }
  return {slab_, slab_.get() + std::exchange(slab_used_, slab_used_ + bytes)};
}

PinnedMemory::Block PinnedMemory::pin(std::size_t bytes) const {
  const std::size_t mapped = bytes + huge_page;
  void* const address = ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require_memory(address != MAP_FAILED);
  // A child of `fork` may have something else at the address, and cannot call CUDA.
  const Origin origin;
  std::shared_ptr<void> mapping(address, [mapped, origin](void* held) {
    if (!origin.is_forked()) ::munmap(held, mapped);
  });
  // If the child shared the pages, a write could move one away from under the GPU.
  require_memory(::madvise(address, mapped, MADV_DONTFORK) == 0);
  std::byte* const first = first_huge_page(address);
  ::madvise(first, bytes, MADV_HUGEPAGE);
  // This gets the pages now, when the driver does not keep other threads waiting.
  for (std::size_t i = 0; i < bytes; i += small_page) first[i] = {};
  check(cudaHostRegister(first, bytes, cudaHostRegisterDefault), doing);
  Block block(first, [mapping = std::move(mapping), origin, device = device_](std::byte* held) {
    if (origin.is_forked()) return;
    const DeviceScope scope(device);
    check_later(cudaHostUnregister(held));
  });
  if (pinning_ == Pinning::inherited) require_memory(::madvise(address, mapped, MADV_DOFORK) == 0);
  return block;
}

}  // namespace

std::unique_ptr<Upstream> make_pinned_upstream(int device, Pinning pinning) {
  return std::make_unique<PinnedMemory>(device, pinning);
}

}  // namespace stripunpack::gpu
