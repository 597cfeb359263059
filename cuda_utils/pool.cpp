#include "cuda_utils/pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "support/errors.hpp"

namespace stripunpack {
namespace {

/// Four classes for each power of two, so that a new block wastes less than a fifth.
std::size_t size_class(std::size_t bytes) {
  return round_up(bytes, std::max(std::bit_floor(bytes) / 4, block_alignment));
}

}  // namespace

Pool::Pool(std::unique_ptr<Upstream> upstream, PoolOptions options)
    : upstream_(std::move(upstream)), options_(options) {}

Pool::~Pool() { release_cache(); }

Pool::Block Pool::allocate(std::size_t bytes, Timeline& timeline) {
  bytes = std::max<std::size_t>(bytes, 1);
  const std::scoped_lock lock(mutex_);
  ++statistics_.requests;
  std::optional<Block> block = reuse(bytes, timeline);
  if (!block) {
    try {
      block = grow(options_.caching ? size_class(bytes) : bytes);
    } catch (const OutOfMemory&) {
      release_cache();
      block = grow(bytes);
    }
  }
  if (options_.poison) {
    try {
      upstream_->fill(block->address, block->bytes, *options_.poison, timeline);
    } catch (...) {
      upstream_->deallocate(block->address);
      throw;
    }
  }
  statistics_.bytes_in_use += block->bytes;
  statistics_.peak_bytes = std::max(statistics_.peak_bytes, statistics_.bytes_in_use + statistics_.bytes_cached);
  return *block;
}

std::optional<Pool::Block> Pool::reuse(std::size_t bytes, Timeline& timeline) {
  // Blocks of up to twice the size serve too, so that events near the edge of a class do not need blocks of both.
  const auto first = cache_.lower_bound(bytes);
  const auto last = cache_.upper_bound(2 * size_class(bytes));
  const bool keeps_order = upstream_->place() == Place::device;
  const auto find = [&](auto is_free) {
    return std::find_if(first, last, [&](const auto& entry) { return is_free(entry.second); });
  };

  // From the cheapest test to the dearest: polling is a call to the driver.
  auto found = find([&](const Cached& c) {
    return (keeps_order && c.timeline.get() == &timeline) || c.timeline->has_passed(c.ticket);
  });
  if (found == last) found = find([&](const Cached& c) { return c.timeline.get() == &timeline && timeline.poll(); });
  if (found == last) found = find([](const Cached& c) { return c.timeline->poll(); });
  if (found == last) return std::nullopt;

  const Block block{found->second.address, found->first};
  cache_.erase(found);
  statistics_.bytes_cached -= block.bytes;
  return block;
}

Pool::Block Pool::grow(std::size_t bytes) {
  if (bytes > options_.limit - (statistics_.bytes_in_use + statistics_.bytes_cached)) {
    throw OutOfMemory(fmt::format("out of {} memory: {} bytes are wanted, {} are in use and the limit is {}",
                                  upstream_->place() == Place::host ? "host" : "device", bytes,
                                  statistics_.bytes_in_use, options_.limit));
  }
  const Block block{upstream_->allocate(bytes), bytes};
  ++statistics_.upstream_allocations;
  return block;
}

void Pool::deallocate(Block block, std::shared_ptr<Timeline> timeline) noexcept {
  const Timeline::Ticket ticket = timeline->take_ticket();
  const Cached cached{block.address, std::move(timeline), ticket};
  const std::scoped_lock lock(mutex_);
  statistics_.bytes_in_use -= block.bytes;
  try {
    if (options_.caching) {
      cache_.emplace(block.bytes, cached);
      statistics_.bytes_cached += block.bytes;
      return;
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a block that cannot be cached is freed
  }
  release(cached);
}

void Pool::release(const Cached& cached) noexcept {
  try {
    if (!cached.timeline->has_passed(cached.ticket)) cached.timeline->wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): failed work has ended too, and its owner reports the error
  }
  upstream_->deallocate(cached.address);
}

void Pool::release_cache() noexcept {
  for (const auto& [bytes, cached] : cache_) release(cached);
  cache_.clear();
  statistics_.bytes_cached = 0;
}

PoolStatistics Pool::statistics() const {
  const std::scoped_lock lock(mutex_);
  return statistics_;
}

}  // namespace stripunpack
