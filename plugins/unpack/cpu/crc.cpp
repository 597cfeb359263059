#include "plugins/unpack/cpu/crc.hpp"

#include <array>

#include "plugins/unpack/rules/crc_algebra.hpp"

namespace stripunpack::cpu {

// With y = x^64, the step from word to word, y^15 = y + 1. So the words fold into 15 sums by XOR alone, a block of 15
// at a time, and only those sums need any shifting. Exchanging halves commutes with XOR, and is done last too.
bool crc_matches(const FedBuffer& fed) {
  constexpr std::uint32_t block = 15;
  const std::uint32_t words = fed.words() - 1;
  const std::uint32_t first_block = ((words - 1) % block) + 1;

  std::array<std::uint64_t, block> sums{};  // the highest first
  sums[block - first_block] = fed.normal_inner(crc::first_word(fed));
  for (std::uint32_t i = 1; i < first_block; ++i) sums[block - first_block + i] = fed.received_word(i);
  std::uint64_t parity = 0;
  for (const std::uint64_t sum : sums) parity ^= sum;

  for (std::uint32_t start = first_block; start < words; start += block) {
    const std::uint64_t highest = sums[0];  // times y, it becomes y^15 and comes back as y + 1
#pragma GCC unroll 15
    for (std::uint32_t i = 0; i < block; ++i) {
      const std::uint64_t word = fed.received_word(start + i);
      sums[i] ^= word ^ (i + 1 < block ? sums[i + 1] : highest);
      parity ^= word;
    }
    sums[block - 2] ^= highest;
  }

  std::uint64_t total = 0;
  for (const std::uint64_t sum : sums) total = crc::append<1>(total, fed.normal_inner(sum));
  return crc::matches(fed, total, crc::has_odd_parity(parity));
}

}  // namespace stripunpack::cpu
