#include "io/hdf5/chunk.hpp"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>
#include <bit>
#include <cstring>
#include <stdexcept>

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

/// ISA-L is many times faster than zlib, but has only the levels up to 3.
std::span<const std::uint8_t> deflate(std::span<std::uint8_t> plain, unsigned level, Chunk::Buffers& buffers) {
  uLongf size = compressBound(plain.size()) + ISAL_DEF_MAX_HDR_SIZE;
  if (buffers.deflated.size() < size) buffers.deflated.resize(size);
  if (level > ISAL_DEF_MAX_LEVEL) {
    if (compress2(buffers.deflated.data(), &size, plain.data(), plain.size(), static_cast<int>(level)) != Z_OK)
      throw std::runtime_error("zlib cannot compress a chunk");
    return {buffers.deflated.data(), size};
  }
  constexpr std::array scratch_bytes{ISAL_DEF_LVL1_DEFAULT, ISAL_DEF_LVL2_DEFAULT, ISAL_DEF_LVL3_DEFAULT};
  buffers.scratch.resize(scratch_bytes[level - 1]);
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.gzip_flag = IGZIP_ZLIB;
  stream.end_of_stream = 1;
  stream.level = level;
  stream.level_buf = buffers.scratch.data();
  stream.level_buf_size = buffers.scratch.size();
  stream.next_in = plain.data();
  stream.avail_in = plain.size();
  stream.next_out = buffers.deflated.data();
  stream.avail_out = size;
  if (isal_deflate_stateless(&stream) != COMP_OK) throw std::runtime_error("ISA-L cannot compress a chunk");
  return {buffers.deflated.data(), stream.total_out};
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
  return compression == 0 ? plain : deflate(plain, compression, buffers);
}

}  // namespace stripunpack::hdf5
