#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "io/hdf5/deflate.hpp"

namespace stripunpack::hdf5 {

/// The values of one chunk of a dataset. Most stay where they are, until `encode` reads them on another thread.
class Chunk {
 public:
  struct Buffers {
    std::vector<std::uint8_t> plain;
    Deflater deflate;
  };

  /// What keeps values alive, and all the memory that it holds.
  struct Owner {
    std::shared_ptr<const void> pointer;
    std::size_t bytes;
  };

  /// `width` is the bytes of a value: 1, 2, 4 or 8.
  Chunk(std::size_t width, std::size_t length) : width_(width), length_(length) {}

  /// The rows that it has room for.
  std::size_t length() const { return length_; }
  std::size_t rows() const { return rows_; }
  bool is_full() const { return rows_ == length_; }
  void shrink_to_fit() { length_ = std::max<std::size_t>(rows_, 1); }

  /// Returns the values that do not fit.
  std::span<const std::byte> add(std::span<const std::byte> values, const Owner& owner);
  /// Moves the values to a new chunk.
  Chunk take() { return std::exchange(*this, Chunk(width_, length_)); }

  /// The bytes to store, with zeros for missing rows. With `compression` they are what HDF5's filters shuffle and
  /// deflate would undo.
  std::span<const std::uint8_t> encode(unsigned compression, Buffers& buffers) const;

 private:
  /// It has an `owner` or a `copy`.
  struct Piece {
    std::span<const std::byte> values;
    std::shared_ptr<const void> owner;
    std::vector<std::byte> copy;
  };

  std::size_t width_;
  std::size_t length_;
  std::size_t rows_ = 0;
  std::vector<Piece> pieces_;
};

}  // namespace stripunpack::hdf5
