#include "io/hdf5/chunk.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace stripunpack::hdf5 {
namespace {

/// Writes byte `i` of each value to the plane `i`. Planes begin `length` bytes apart.
template <class T>
void shuffle(std::span<const std::byte> values, std::uint8_t* __restrict planes, std::size_t length) {
  static_assert(std::endian::native == std::endian::little);
  for (std::size_t row = 0; row < values.size() / sizeof(T); ++row) {
    for (std::size_t plane = 0; plane < sizeof(T); ++plane)
      planes[(plane * length) + row] = static_cast<std::uint8_t>(values[(row * sizeof(T)) + plane]);
  }
}

}  // namespace

std::span<const std::byte> Chunk::add(std::span<const std::byte> values, const Owner& owner) {
  // A small share of the chunk or of the owner is copied, or a column that grows slowly would keep much memory alive.
  constexpr std::size_t least_share = 32;
  const auto fitting = values.first(std::min(values.size(), (length_ - rows_) * width_));
  rows_ += fitting.size() / width_;
  if (values.size() * least_share >= std::max(length_ * width_, owner.bytes)) {
    pieces_.push_back({fitting, owner.pointer});
  } else {
    if (pieces_.empty() || pieces_.back().owner) pieces_.emplace_back();
    pieces_.back().copy.insert(pieces_.back().copy.end(), fitting.begin(), fitting.end());
  }
  return values.subspan(fitting.size());
}

std::span<const std::uint8_t> Chunk::encode(unsigned compression, Buffers& buffers) const {
  if (buffers.plain.size() < length_ * width_) buffers.plain.resize(length_ * width_);
  const std::span plain(buffers.plain.data(), length_ * width_);
  if (!is_full()) std::ranges::fill(plain, 0);
  constexpr std::array shuffles{shuffle<std::uint8_t>, shuffle<std::uint16_t>, shuffle<std::uint32_t>,
                                shuffle<std::uint64_t>};
  std::size_t row = 0;
  for (const Piece& piece : pieces_) {
    const std::span<const std::byte> values = piece.owner ? piece.values : piece.copy;
    if (compression == 0) {
      std::memcpy(&plain[row * width_], values.data(), values.size());
    } else {
      shuffles[std::countr_zero(width_)](values, &plain[row], length_);
    }
    row += values.size() / width_;
  }
  return compression == 0 ? plain : buffers.deflate(plain, compression);
}

}  // namespace stripunpack::hdf5
