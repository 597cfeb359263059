#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "cuda_utils/memory.hpp"

namespace stripunpack {

/// Pinned memory for downloads that a user then gets without a copy. It is safe from any thread.
///
/// A user may keep a loan for any time, and read it in a child of `fork`. The child may share its pages, so memory from
/// before a `fork` is not filled again. A loan that outlives the lender holds only its own block.
class Lender {
 public:
  using MakeUpstream = std::function<std::unique_ptr<Upstream>()>;

  /// Smaller blocks are quick to copy, and may lie in a huge page of many times their size.
  static constexpr std::size_t least_bytes = std::size_t{512} << 10U;

  /// A child of `fork` must inherit the upstream's blocks. Pinned memory cannot be swapped, so loans have a limit.
  explicit Lender(MakeUpstream make_upstream, std::size_t most_lent = std::size_t{1} << 30U);
  ~Lender() { pool_->close(); }
  Lender(const Lender&) = delete;
  Lender& operator=(const Lender&) = delete;

  /// The same queue, with host memory that can be lent.
  Stream memory_for(const Stream& stream);
  /// Takes over a `block` of that memory, whose first `bytes` have arrived. If those are better copied, it leaves the
  /// block and returns null.
  std::shared_ptr<const void> lend(host_ptr<std::byte[]>& block, std::size_t bytes);

 private:
  MakeUpstream make_upstream_;
  std::size_t most_lent_;
  std::shared_ptr<std::atomic<std::size_t>> lent_ = std::make_shared<std::atomic<std::size_t>>(0);
  std::shared_ptr<Timeline> idle_ = std::make_shared<Timeline>();

  std::mutex mutex_;  ///< for the rest
  std::uint64_t forks_before_pool_;
  std::shared_ptr<Pool> pool_;
};

}  // namespace stripunpack
