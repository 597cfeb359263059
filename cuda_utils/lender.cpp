#include "cuda_utils/lender.hpp"

#include <pthread.h>

#include <utility>

#include "support/process_local.hpp"

namespace stripunpack {
namespace {

/// How often the process has forked since the first call.
std::uint64_t forks() noexcept {
  static std::atomic<std::uint64_t> count = 0;
  [[maybe_unused]] static const int once = ::pthread_atfork([] { ++count; }, nullptr, nullptr);
  return count;
}

class Loan {
 public:
  Loan(host_ptr<std::byte[]> block, std::shared_ptr<std::atomic<std::size_t>> lent)
      : block_(std::move(block)), lent_(std::move(lent)) {
    *lent_ += block_.get_deleter().block_bytes;
  }
  ~Loan() {
    *lent_ -= block_.get_deleter().block_bytes;
    if (forks() != forks_before_) block_.get_deleter().pool->close();
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  const void* data() const { return block_.get(); }

 private:
  host_ptr<std::byte[]> block_;
  std::shared_ptr<std::atomic<std::size_t>> lent_;
  std::uint64_t forks_before_ = forks();
};

}  // namespace

Lender::Lender(MakeUpstream make_upstream, std::size_t most_lent)
    : make_upstream_(std::move(make_upstream)),
      most_lent_(most_lent),
      forks_before_pool_(forks()),
      pool_(std::make_shared<Pool>(make_upstream_(), PoolOptions{})) {}

Stream Lender::memory_for(const Stream& stream) {
  const std::scoped_lock lock(mutex_);
  if (const std::uint64_t now = forks(); now != forks_before_pool_) {
    std::exchange(pool_, std::make_shared<Pool>(make_upstream_(), PoolOptions{}))->close();
    forks_before_pool_ = now;
  }
  return {stream.timeline(), pool_, nullptr};
}

std::shared_ptr<const void> Lender::lend(host_ptr<std::byte[]>& block, std::size_t bytes) {
  const std::size_t held = block.get_deleter().block_bytes;
  if (!block || bytes < least_bytes || held > 4 * bytes || *lent_ + held > most_lent_) return nullptr;
  block.get_deleter().timeline = idle_;  // its stream has other work by the time that it comes back
  const std::shared_ptr<Loan> loan(new Loan(std::move(block), lent_), DeleteUnlessForked{});
  return {loan, loan->data()};
}

}  // namespace stripunpack
