#pragma once

#include <cstdint>

#include "plugins/unpack/rules/fed_buffer.hpp"

/// The FED's CRC without tables.
///
/// A buffer is a polynomial over GF(2), with its last word lowest. The CRC polynomial is (x + 1)(x^15 + x + 1), so the
/// CRC is right if it is right modulo both factors. Modulo x + 1 that is a parity. Modulo the trinomial, squaring gives
/// x^(15·2^k) = x^(2^k) + 1, and so the powers of x that step from word to word have only a few terms.
namespace stripunpack::crc {

inline constexpr std::uint32_t trinomial = 0x8003;

/// x^exponent modulo the trinomial.
constexpr std::uint32_t power(std::uint32_t exponent) {
  std::uint32_t value = 1;
  for (std::uint32_t i = 0; i < exponent; ++i) value = (value << 1U) ^ ((value & 0x4000U) != 0 ? trinomial : 0);
  return value;
}

/// `value` times x^Exponent, with one shift for each term. The result is up to 14 bits longer.
template <std::uint32_t Exponent, class Word>
STRIPUNPACK_HD Word times_power(Word value) {
  constexpr std::uint32_t factor = power(Exponent);
  Word product = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
#elif !defined(__CUDACC__)
#pragma GCC unroll 15
#endif
  for (std::uint32_t term = 0; term < 15; ++term) {
    if ((factor >> term & 1U) != 0) product ^= value << term;
  }
  return product;
}

/// From 64 bits to an equal polynomial of 36.
STRIPUNPACK_HD std::uint64_t shorten(std::uint64_t value) {
  return (value & 0xFFFFFFFFU) ^ times_power<32>(value >> 32U);
}

/// Takes 14 bits off the length, down to 15.
template <class Word>
STRIPUNPACK_HD Word reduce_once(Word value) {
  return (value & 0x7FFFU) ^ times_power<15>(value >> 15U);
}

STRIPUNPACK_HD std::uint32_t reduce(std::uint64_t value) {
  return reduce_once(static_cast<std::uint32_t>(reduce_once(shorten(value))));
}

/// One step of Horner's scheme, over words that are `Words` apart.
template <std::uint32_t Words>
STRIPUNPACK_HD std::uint64_t append(std::uint64_t sum, std::uint64_t word) {
  return times_power<64 * Words>(shorten(sum)) ^ word;
}

/// The first word, with the CRC's start value worked in.
STRIPUNPACK_HD std::uint64_t first_word(const FedBuffer& fed) {
  return fed.daq_header() ^ (std::uint64_t{fed::crc_start} << 48U);
}

STRIPUNPACK_HD bool has_odd_parity(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return (__popcll(word) & 1) != 0;
#else
  return __builtin_parityll(word) != 0;
#endif
}

/// The CRC that the buffer should state. `sum` and `odd` are the polynomial and the parity of all words before the
/// trailer.
STRIPUNPACK_HD std::uint32_t finish(const FedBuffer& fed, std::uint64_t sum, bool odd) {
  const std::uint64_t trailer = fed.trailer() & ~fed::trailer::Crc::mask;
  const std::uint32_t remainder = reduce(times_power<16>(shorten(append<1>(sum, trailer))));
  // The CRC has the parity of the buffer. Adding the trinomial changes the parity, and not the remainder.
  return has_odd_parity(trailer ^ remainder) == odd ? remainder : remainder ^ trinomial;
}

}  // namespace stripunpack::crc
