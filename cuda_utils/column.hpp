#pragma once

#include <cassert>
#include <cstdint>
#include <span>
#include <string_view>

#include "cuda_utils/portability.hpp"

namespace stripunpack {

/// An array inside a view, for the host and for kernels. It owns nothing. A const column has const elements.
template <class T>
class Column {
 public:
  using value_type = T;

  Column() = default;
  STRIPUNPACK_HD Column(T* data, std::uint32_t size) : data_(data), size_(size) {}

  STRIPUNPACK_HD std::uint32_t size() const { return size_; }
  STRIPUNPACK_HD bool empty() const { return size_ == 0; }
  STRIPUNPACK_HD T* data() { return data_; }
  STRIPUNPACK_HD const T* data() const { return data_; }
  STRIPUNPACK_HD T* begin() { return data_; }
  STRIPUNPACK_HD const T* begin() const { return data_; }
  STRIPUNPACK_HD T* end() { return data_ + size_; }
  STRIPUNPACK_HD const T* end() const { return data_ + size_; }

  /// The `count` elements from `first` on.
  STRIPUNPACK_HD Column slice(std::uint32_t first, std::uint32_t count) const {
    assert(first + count <= size_);
    return {data_ + first, count};
  }

  STRIPUNPACK_HD T& operator[](std::uint32_t i) {
    assert(i < size_);
    return data_[i];
  }
  STRIPUNPACK_HD const T& operator[](std::uint32_t i) const {
    assert(i < size_);
    return data_[i];
  }

 private:
  T* data_ = nullptr;
  std::uint32_t size_ = 0;
};

/// What users are told of a column. One without a name is not shown to them.
struct ColumnInfo {
  const char* name = nullptr;
  const char* row = nullptr;  ///< what has one value
  const char* meaning = nullptr;
  /// It has one more value than rows: row `i` owns the rows of the next columns from value `i` up to value `i + 1`.
  bool is_offsets = false;
  std::uint32_t blank = 0;                               ///< the value that says "nothing here"
  std::string_view (*name_of)(std::uint32_t) = nullptr;  ///< for a column of codes
  const char* stored_as = nullptr;                       ///< its name in result files, if that is another
};

/// The indices `begin` up to, and without, `end`.
struct Range {
  std::uint32_t begin;
  std::uint32_t end;

  STRIPUNPACK_HD std::uint32_t size() const { return end - begin; }
};

}  // namespace stripunpack
