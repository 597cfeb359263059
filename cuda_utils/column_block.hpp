#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "cuda_utils/column.hpp"
#include "cuda_utils/memory.hpp"

namespace stripunpack {

/// Owns the columns of a `View`, one after another in a single block:
///
///     | column 0 | padding | column 1 | padding | column 2 |
///
/// A view is a small struct with a `Shape shape`, its `Column` members, and `for_each_column(visit)`, which calls
/// `visit(column, length)` for each, perhaps with a `ColumnInfo`. That function is the only list of the columns.
template <class View, Place Where>
class ColumnBlock {
  static_assert(std::is_trivially_copyable_v<View> && std::is_standard_layout_v<View>, "kernels take views by value");

 public:
  using Shape = View::Shape;

  /// The columns are uninitialised.
  ColumnBlock(const Shape& shape, const Stream& stream) {
    view_.shape = shape;
    block_ = make_pool_unique<std::byte[], Where>(lay_out(nullptr), stream);
    lay_out(block_.get());
  }

  /// Takes over a block that has the columns from `offset` on.
  ColumnBlock(const Shape& shape, pool_ptr<std::byte[], Where> block, std::size_t offset) : block_(std::move(block)) {
    view_.shape = shape;
    lay_out(block_.get() + offset);
  }

  /// The size of a block.
  static std::size_t bytes_for(const Shape& shape) { return ColumnBlock(shape).lay_out(nullptr); }

  const View& view() const { return view_; }
  bool is_from(const Pool& pool) const { return block_.get_deleter().pool.get() == &pool; }

  /// Shortens the columns where they are, for a block that was sized by a bound.
  void shrink(const Shape& shape) {
    view_.shape = shape;
    view_.for_each_column([]<class T>(Column<T>& column, std::size_t length, const ColumnInfo& = {}) {
      assert(length <= column.size());
      column = {column.data(), static_cast<std::uint32_t>(length)};
    });
  }

  /// Where each column is in the block.
  std::vector<std::span<std::byte>> extents() const {
    std::vector<std::span<std::byte>> all;
    View(view_).for_each_column([&]<class T>(Column<T>& column, std::size_t length, const ColumnInfo& = {}) {
      all.emplace_back(reinterpret_cast<std::byte*>(column.data()), length * sizeof(T));
    });
    return all;
  }

 private:
  explicit ColumnBlock(const Shape& shape) { view_.shape = shape; }

  std::size_t lay_out(std::byte* block) {
    std::size_t end = 0;
    view_.for_each_column([&]<class T>(Column<T>& column, std::size_t length, const ColumnInfo& = {}) {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>, "columns hold offsets, not pointers");
      if (length > std::numeric_limits<std::uint32_t>::max()) {
        throw ConfigError("a batch needs more than 2^32 rows; lower events_per_launch");
      }
      const std::size_t begin = round_up(end, block_alignment);
      if (block != nullptr) column = {reinterpret_cast<T*>(block + begin), static_cast<std::uint32_t>(length)};
      end = begin + (length * sizeof(T));
    });
    return end;
  }

  View view_{};
  pool_ptr<std::byte[], Where> block_;
};

template <class View>
using HostBlock = ColumnBlock<View, Place::host>;
template <class View>
using DeviceBlock = ColumnBlock<View, Place::device>;

}  // namespace stripunpack
