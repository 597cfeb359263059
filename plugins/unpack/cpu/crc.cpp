// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/unpack/cpu/crc.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include <array>
#include <cstring>

#include "plugins/unpack/cpu/crc.hpp"
#include "plugins/unpack/rules/crc_algebra.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {
namespace {

// Each lane sums every eighth word, and the compiler makes vectors of the lanes.
std::uint32_t crc_of(const FedBuffer fed, const std::uint8_t* bytes) {
  constexpr std::uint32_t lanes = 8;
  const std::uint32_t words = fed.words() - 1;
  const std::uint32_t first_block = ((words - 1) % lanes) + 1;

  std::array<std::uint64_t, lanes> sums{};  // the highest first
  sums[lanes - first_block] = crc::first_word(fed);
  for (std::uint32_t i = 1; i < first_block; ++i)
    sums[lanes - first_block + i] = fed.normal_inner(fed.received_word(i));
  std::array<std::uint64_t, lanes> parities = sums;

  for (std::uint32_t start = first_block; start < words; start += lanes) {
    std::array<std::uint64_t, lanes> block;
    std::memcpy(block.data(), bytes + (std::size_t{start} * fed::word_bytes), sizeof block);
#pragma GCC unroll 1  // unrolled, it would not become vectors
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
      sums[lane] = crc::append<lanes>(sums[lane], fed.normal_inner(block[lane]));
      parities[lane] ^= block[lane];
    }
  }

  std::uint64_t total = 0;
  std::uint64_t parity = 0;
  for (std::uint32_t lane = 0; lane < lanes; ++lane) {
    total = crc::append<1>(total, sums[lane]);
    parity ^= parities[lane];
  }
  return crc::finish(fed, total, crc::has_odd_parity(parity));
}

}  // namespace
}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::cpu {

HWY_EXPORT(crc_of);

std::uint32_t crc_of(const FedBuffer& fed, const std::uint8_t* bytes) {
  return HWY_DYNAMIC_DISPATCH(crc_of)(fed, bytes);
}

}  // namespace stripunpack::cpu
#endif
