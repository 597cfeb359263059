#include "io/hdf5/deflate.hpp"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

namespace stripunpack::hdf5 {
namespace {

/// Each plane of a shuffled full chunk is a whole number of these.
constexpr std::size_t segment_bytes = std::size_t{128} << 10U;
constexpr std::size_t sample_bytes = 4096;

constexpr std::array<std::uint8_t, 2> zlib_header{0x78, 0x01};
constexpr std::array<std::uint8_t, 5> empty_last_block{1, 0, 0, 0xFF, 0xFF};

constexpr std::uint8_t byte_of(std::size_t number, unsigned place) { return number >> (8 * place); }

}  // namespace

std::span<const std::uint8_t> Deflater::operator()(Bytes plain, unsigned level) {
  const std::size_t segments = (plain.size() / segment_bytes) + 1;
  stream_.resize(std::max(stream_.size(), compressBound(plain.size()) + (segments * ISAL_DEF_MAX_HDR_SIZE)));
  // ISA-L is many times faster than zlib, but has only the levels up to 3.
  if (level > ISAL_DEF_MAX_LEVEL) {
    uLongf size = stream_.size();
    if (compress2(stream_.data(), &size, plain.data(), plain.size(), static_cast<int>(level)) != Z_OK)
      throw std::runtime_error("zlib cannot compress a chunk");
    return {stream_.data(), size};
  }
  used_ = 0;
  append(zlib_header);
  for (std::size_t first = 0; first < plain.size(); first += segment_bytes) {
    const Bytes segment = plain.subspan(first, std::min(segment_bytes, plain.size() - first));
    (level > 1 || is_worth_deflating(segment)) ? append_deflated(segment, level) : append_stored(segment);
  }
  append(empty_last_block);
  const std::uint32_t sum = isal_adler32(1, plain.data(), plain.size());
  append(std::array{byte_of(sum, 3), byte_of(sum, 2), byte_of(sum, 1), byte_of(sum, 0)});
  return {stream_.data(), used_};
}

/// Amplitudes and the low bytes of positions are nearly noise, and would take most of the time. So the fastest level
/// leaves what it cannot shrink by a fifth. It tries the segment's end, which is where a last chunk has its padding.
bool Deflater::is_worth_deflating(Bytes segment) {
  if (segment.size() <= sample_bytes) return true;
  const std::size_t before = used_;
  append_deflated(segment.last(sample_bytes), 1);
  return std::exchange(used_, before) - before <= sample_bytes - (sample_bytes / 5);
}

void Deflater::append(Bytes bytes) {
  std::ranges::copy(bytes, stream_.data() + used_);
  used_ += bytes.size();
}

/// A stored block has its length in 16 bits, and then the complement of that (RFC 1951, 3.2.4).
void Deflater::append_stored(Bytes plain) {
  while (!plain.empty()) {
    const std::size_t size = std::min<std::size_t>(plain.size(), UINT16_MAX);
    append(std::array{std::uint8_t{0}, byte_of(size, 0), byte_of(size, 1), byte_of(~size, 0), byte_of(~size, 1)});
    append(plain.first(size));
    plain = plain.subspan(size);
  }
}

/// A full flush ends the blocks at a byte, so that any others may follow.
void Deflater::append_deflated(Bytes plain, unsigned level) {
  constexpr std::array scratch_bytes{ISAL_DEF_LVL1_DEFAULT, ISAL_DEF_LVL2_DEFAULT, ISAL_DEF_LVL3_DEFAULT};
  scratch_.resize(scratch_bytes[level - 1]);
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.flush = FULL_FLUSH;
  stream.level = level;
  stream.level_buf = scratch_.data();
  stream.level_buf_size = scratch_.size();
  stream.next_in = const_cast<std::uint8_t*>(plain.data());
  stream.avail_in = plain.size();
  stream.next_out = stream_.data() + used_;
  stream.avail_out = stream_.size() - used_;
  if (isal_deflate_stateless(&stream) != COMP_OK) throw std::runtime_error("ISA-L cannot compress a chunk");
  used_ += stream.total_out;
}

}  // namespace stripunpack::hdf5
