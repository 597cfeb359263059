#pragma once

#include <cstdint>

#include "plugins/unpack/rules/values.hpp"

namespace stripunpack::gpu {

/// Points at one value among the staged bytes. The next value of its group is one addition away.
///
///     bit 31: half-word flip | 30..28: packing | 27..13: position, in steps of 2 bits | 12..0: key
///
/// A group's *mark* is the cursor that it would have at digi 0, so that it serves all digis of the group alike.
/// Positions begin at `bias`, which keeps marks above 0.
class Cursor {
 public:
  static constexpr std::uint32_t key_bits = 13;
  static constexpr std::uint32_t bias = 2048;
  static constexpr std::uint32_t most_staged_bytes = 8192 - bias;

  __device__ static std::uint32_t format(ChannelPlace place) {
    return (static_cast<std::uint32_t>(place.packing()) << format_shift) | (place.flip() == 3 ? half_word_flip : 0);
  }
  __device__ static std::uint32_t at(std::uint32_t position) { return (bias + position) << byte_shift; }
  __device__ static std::uint32_t key(std::uint32_t cursor) { return cursor % (1U << key_bits); }

  // `Plain` promises format 0: unscaled 8-bit values in S-link order, as nearly all data are.

  template <bool Plain>
  __device__ static std::uint32_t step(std::uint32_t mark) {
    return 1 + ((Plain ? 8 : fed::bits_of(packing(mark))) << (byte_shift - 3));
  }

  template <bool Plain>
  __device__ static std::uint32_t value(std::uint32_t cursor, const std::uint8_t* stage) {
    if (Plain) return stage[((cursor >> byte_shift) ^ 7U) - bias];
    return read_value(stage, ((cursor >> byte_shift) % (bias + most_staged_bytes)) - bias,
                      cursor >> (byte_shift - 3) & 6U, (cursor & half_word_flip) != 0 ? 3 : 7, packing(cursor));
  }

 private:
  static constexpr std::uint32_t byte_shift = key_bits + 2;
  static constexpr std::uint32_t format_shift = 28;
  static constexpr std::uint32_t half_word_flip = 1U << 31U;

  __device__ static fed::Packing packing(std::uint32_t cursor) {
    return static_cast<fed::Packing>(cursor >> format_shift & 7U);
  }
};

}  // namespace stripunpack::gpu
