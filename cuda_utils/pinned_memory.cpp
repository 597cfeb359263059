#include "cuda_utils/pinned_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>

#include "cuda_utils/check.hpp"
#include "cuda_utils/portability.hpp"

namespace stripunpack::gpu {
namespace {

constexpr const char* doing = "allocating pinned memory";
constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// A huge page begins at a multiple of its size, so a block has that much more mapped, and begins at one too.
void* first_huge_page(void* mapping) {
  const auto address = reinterpret_cast<std::uintptr_t>(mapping);
  return static_cast<std::byte*>(mapping) + (round_up<std::uintptr_t>(address, huge_page) - address);
}

}  // namespace

PinnedMemory::PinnedMemory(int device) {
  int has_same_addresses = 0;
  check(cudaDeviceGetAttribute(&has_same_addresses, cudaDevAttrCanUseHostPointerForRegisteredMem, device), doing);
  can_register_ = has_same_addresses != 0;
}

void* PinnedMemory::allocate(std::size_t bytes) {
  void* block = nullptr;
  if (bytes < huge_page || !can_register_) {
    check(cudaMallocHost(&block, bytes), doing);
    return block;
  }
  const std::size_t mapped = bytes + huge_page;
  void* const address = ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) check(cudaErrorMemoryAllocation, doing);
  // A child of `fork` does not get the mapping, and may have something else at its address.
  Mapping mapping(address, [mapped, process = ::getpid()](void* held) {
    if (::getpid() == process) ::munmap(held, mapped);
  });
  block = first_huge_page(address);
  // If the child shared the pages, a write could move one away from under the GPU.
  if (::madvise(address, mapped, MADV_DONTFORK) != 0) check(cudaErrorMemoryAllocation, doing);
  ::madvise(block, bytes, MADV_HUGEPAGE);
  std::memset(block, 0, bytes);  // gets the pages now, when the driver does not keep other threads waiting
  check(cudaHostRegister(block, bytes, cudaHostRegisterDefault), doing);
  registered_.emplace(block, std::move(mapping));
  return block;
}

void PinnedMemory::deallocate(void* block) noexcept {
  check_later(registered_.contains(block) ? cudaHostUnregister(block) : cudaFreeHost(block));
  registered_.erase(block);
}

}  // namespace stripunpack::gpu
