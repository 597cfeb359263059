#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda_utils/copy.hpp"
#include "cuda_utils/warp.cuh"

namespace stripunpack {

/// Prefix sums between two kernels, without a scan kernel between them.
///
/// The first kernel sets each item once, which also adds it to its group of 32 and its block of 1024. A warp of the
/// second then needs a few loads for the sum before any item. Integer sums do not depend on the order of the atomics.
struct RunningSumsView {
  using Value = unsigned long long;
  static constexpr std::uint32_t group_items = warp::size;
  static constexpr std::uint32_t block_items = group_items * warp::size;

  Value* items;
  Value* groups;
  Value* blocks;
  /// A counter that starts at 0, for the first kernel's own use.
  Value* cursor;

  /// For one thread.
  __device__ void set(std::uint32_t item, Value value) const {
    items[item] = value;
    if (value == 0) return;
    atomicAdd(&groups[item / group_items], value);
    atomicAdd(&blocks[item / block_items], value);
  }

  /// For a whole warp. The GPU sums 32-bit numbers in one instruction, so the halves of a value are two counts, of
  /// which the lower must not overflow.
  __device__ Value sum_before(std::uint32_t item) const {
    const std::uint32_t group = item / group_items;
    Value sum = warp::lane() < item % group_items ? items[item - 1 - warp::lane()] : 0;
    if (warp::lane() < group % warp::size) sum += groups[group - 1 - warp::lane()];
#pragma unroll 1
    for (std::uint32_t block = warp::lane(); block < item / block_items; block += warp::size) sum += blocks[block];
    return (Value{warp::sum<std::uint32_t>(sum >> 32U)} << 32U) | warp::sum<std::uint32_t>(sum);
  }
};

/// Owns the sums of `items` items, and queues their zeroing.
class RunningSums {
 public:
  RunningSums(std::size_t items, const Stream& stream) {
    const auto groups = divide_up<std::size_t>(items, RunningSumsView::group_items);
    const auto blocks = divide_up<std::size_t>(items, RunningSumsView::block_items);
    // The cursor is the busiest word, and has a cache line to itself.
    constexpr std::size_t line = 128 / sizeof(RunningSumsView::Value);
    values_ = make_device_unique<RunningSumsView::Value[]>(line + blocks + groups + items, stream);
    auto* first = values_.get();
    view_ = {.items = first + line + blocks + groups,
             .groups = first + line + blocks,
             .blocks = first + line,
             .cursor = first};
    zero(DeviceSpan<RunningSumsView::Value>{first, line + blocks + groups}, stream);
  }

  const RunningSumsView& view() const { return view_; }

 private:
  device_ptr<RunningSumsView::Value[]> values_;
  RunningSumsView view_{};
};

}  // namespace stripunpack
