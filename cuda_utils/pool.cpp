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
      release({*block, nullptr, 0});
      throw;
    }
  }
  return *block;
}

Pool::Shelf& Pool::shelf_of(const Timeline& timeline) { return shelves_[timeline.number() % shelves_.size()]; }

template <class IsFree>
std::optional<Pool::Block> Pool::Shelf::take(std::size_t bytes, IsFree is_free) {
  // Blocks of up to twice the size serve too, so that events near the edge of a class do not need blocks of both.
  const std::size_t largest = 2 * size_class(bytes);
  // The choice does not depend on the order of the list, so equal calls get equal addresses, and their graph stays as
  // it is.
  const auto rank = [](const Cached& cached) {
    return std::pair(cached.block.bytes, reinterpret_cast<std::uintptr_t>(cached.block.address));
  };
  Cached* best = nullptr;
  for (Cached& cached : blocks) {
    if (cached.block.bytes < bytes || cached.block.bytes > largest) continue;
    if ((best == nullptr || rank(cached) < rank(*best)) && is_free(cached)) best = &cached;
  }
  if (best == nullptr) return std::nullopt;
  const Block block = best->block;
  std::swap(*best, blocks.back());
  blocks.pop_back();
  return block;
}

std::optional<Pool::Block> Pool::reuse(std::size_t bytes, Timeline& timeline) {
  const bool keeps_order = upstream_->place() == Place::device;
  const auto is_known_free = [&](const Cached& cached) {
    return (keeps_order && cached.timeline.get() == &timeline) || cached.timeline->has_passed(cached.ticket);
  };
  // Polling is a call to the driver, so it comes second.
  const auto take_from = [&](Shelf& shelf) {
    const std::optional<Block> block = shelf.take(bytes, is_known_free);
    return block ? block : shelf.take(bytes, [](const Cached& cached) { return cached.timeline->poll(); });
  };
  {
    Shelf& own = shelf_of(timeline);
    const std::scoped_lock lock(own.mutex);
    ++own.requests;
    if (const auto block = take_from(own)) return block;
    if (own.requests <= options_.unshared_requests) return std::nullopt;
  }
  for (Shelf& shelf : shelves_) {
    const std::scoped_lock lock(shelf.mutex);
    if (const auto block = take_from(shelf)) return block;
  }
  return std::nullopt;
}

Pool::Block Pool::grow(std::size_t bytes) {
  const std::scoped_lock lock(upstream_mutex_);
  if (bytes > options_.limit - held_bytes_) {
    throw OutOfMemory(fmt::format("out of {} memory: {} bytes are wanted, {} are in use and the limit is {}",
                                  upstream_->place() == Place::host ? "host" : "device", bytes, held_bytes_,
                                  options_.limit));
  }
  const Block block{upstream_->allocate(bytes), bytes};
  held_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  ++upstream_allocations_;
  return block;
}

void Pool::deallocate(Block block, std::shared_ptr<Timeline> timeline) noexcept {
  Shelf& shelf = shelf_of(*timeline);
  const Timeline::Ticket ticket = timeline->take_ticket();
  const Cached cached{block, std::move(timeline), ticket};
  try {
    const std::scoped_lock lock(shelf.mutex);
    if (options_.caching && !is_closed_) return shelf.blocks.push_back(cached);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a block that cannot be cached is freed
  }
  release(cached);
}

void Pool::close() noexcept {
  is_closed_ = true;
  release_cache();
}

void Pool::release(const Cached& cached) noexcept {
  try {
    if (cached.timeline && !cached.timeline->has_passed(cached.ticket)) cached.timeline->wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): failed work has ended too, and its owner reports the error
  }
  const std::scoped_lock lock(upstream_mutex_);
  upstream_->deallocate(cached.block.address);
  held_bytes_ -= cached.block.bytes;
}

void Pool::release_cache() noexcept {
  for (Shelf& shelf : shelves_) {
    const std::scoped_lock lock(shelf.mutex);
    for (const Cached& cached : shelf.blocks) release(cached);
    shelf.blocks.clear();
  }
}

PoolStatistics Pool::statistics() const {
  PoolStatistics statistics;
  for (const Shelf& shelf : shelves_) {
    const std::scoped_lock lock(shelf.mutex);
    statistics.requests += shelf.requests;
    for (const Cached& cached : shelf.blocks) statistics.bytes_cached += cached.block.bytes;
  }
  const std::scoped_lock lock(upstream_mutex_);
  statistics.bytes_in_use = held_bytes_ - std::min(held_bytes_, statistics.bytes_cached);
  statistics.peak_bytes = peak_bytes_;
  statistics.upstream_allocations = upstream_allocations_;
  return statistics;
}

}  // namespace stripunpack
