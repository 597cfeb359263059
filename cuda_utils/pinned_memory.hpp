#pragma once

#include <cstddef>
#include <map>
#include <memory>

namespace stripunpack::gpu {

/// Host memory that the current GPU reaches under the same address. One thread at a time uses it.
///
/// CUDA's own has small pages, and pinning those is much of a short job's time. So large blocks are made of huge pages.
class PinnedMemory {
 public:
  explicit PinnedMemory(int device);

  void* allocate(std::size_t bytes);
  void deallocate(void* block) noexcept;

 private:
  using Mapping = std::shared_ptr<void>;

  bool can_register_;
  std::map<void*, Mapping> registered_;
};

}  // namespace stripunpack::gpu
