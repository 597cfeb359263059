#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "cuda_utils/timeline.hpp"

namespace stripunpack {

/// Every block begins at a multiple of this.
inline constexpr std::size_t block_alignment = 256;

/// The memory under a pool.
class Upstream {
 public:
  virtual ~Upstream() = default;
  /// Throws `OutOfMemory` when there is none.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void deallocate(void* block) noexcept = 0;
  /// Sets every byte, before any later use on `timeline`.
  virtual void fill(void* block, std::size_t bytes, std::uint8_t value, Timeline& timeline) = 0;
  virtual Place place() const = 0;
};

struct PoolOptions {
  /// The most that the pool holds, in use and cached together.
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  /// Off, each block has its exact size and is freed at once, so that memory checkers see its bounds. Slow.
  bool caching = true;
  /// A byte to fill each block with before it is handed out, which shows reads of memory that nothing wrote.
  std::optional<std::uint8_t> poison;
  /// For this many requests a stream gets new blocks rather than those of other streams. Streams that stay then have
  /// all they need after their warm-up, and not only when they first happen to be busy all at once.
  std::uint64_t unshared_requests = 0;
};

struct PoolStatistics {
  std::size_t bytes_in_use = 0;
  std::size_t bytes_cached = 0;
  std::size_t peak_bytes = 0;  ///< of both together
  std::uint64_t requests = 0;
  std::uint64_t upstream_allocations = 0;
};

/// A caching, stream-ordered allocator. Safe to share between threads.
///
/// A freed block is handed out again once the work queued on its stream has finished. Device memory goes back to the
/// same stream at once, as the stream keeps the order; host memory does not, because the host writes without waiting.
class Pool {
 public:
  struct Block {
    void* address = nullptr;
    std::size_t bytes = 0;
  };

  Pool(std::unique_ptr<Upstream> upstream, PoolOptions options);
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// At least `bytes`, for use on `timeline`. Gives the cache back before it throws `OutOfMemory`.
  Block allocate(std::size_t bytes, Timeline& timeline);
  void deallocate(Block block, std::shared_ptr<Timeline> timeline) noexcept;
  /// Frees the cached blocks, and from now on each that comes back.
  void close() noexcept;
  PoolStatistics statistics() const;

 private:
  struct Cached {
    Block block;
    std::shared_ptr<Timeline> timeline;
    Timeline::Ticket ticket;
  };

  /// A stream frees to its own shelf and looks there first, so that busy streams share neither a lock nor a cache line.
  struct alignas(64) Shelf {
    mutable std::mutex mutex;
    std::vector<Cached> blocks;
    std::uint64_t requests = 0;

    /// The smallest block that suits `bytes` and `is_free`. The caller has the lock.
    template <class IsFree>
    std::optional<Block> take(std::size_t bytes, IsFree is_free);
  };

  Shelf& shelf_of(const Timeline& timeline);
  std::optional<Block> reuse(std::size_t bytes, Timeline& timeline);
  Block grow(std::size_t bytes);
  void release(const Cached& cached) noexcept;
  void release_cache() noexcept;

  std::unique_ptr<Upstream> upstream_;
  PoolOptions options_;
  std::atomic<bool> is_closed_ = false;
  std::array<Shelf, 64> shelves_;

  mutable std::mutex upstream_mutex_;  ///< for the upstream and the next three
  std::size_t held_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::uint64_t upstream_allocations_ = 0;
};

}  // namespace stripunpack
