#pragma once

#include "plugins/cluster/rules.hpp"

namespace stripunpack::gpu {

/// What decides on a short candidate, in one word:
///
///     bits 31..20: charge | 19..5: variance, in quarters, each digi's rounded down | 4..0: seeds
///
/// The words of all live digis are added up as they come, and may wrap round. A candidate's word is the difference of
/// two such running sums, and so costs the same for any size.
struct Sums {
  static constexpr unsigned most_digis = 16;
  /// A digi's variance is cut here, so a sum that reaches it says only that the variance is large.
  static constexpr unsigned most_quarters = 2047;

  std::uint32_t word;

  __device__ static Sums of(std::uint32_t adc, float noise, bool is_seed) {
    const std::uint32_t quarters = __float2uint_rz(fminf(noise * noise * 4, most_quarters));
    return {(adc << 20U) + (quarters << 5U) + (is_seed ? 1 : 0)};
  }
  __device__ std::uint32_t charge() const { return word >> 20U; }
  __device__ std::uint32_t quarters() const { return word >> 5U & 0x7FFFU; }
  __device__ bool has_seed() const { return (word & 0x1FU) != 0; }
};

/// Whether a candidate has a seed and passes the cluster threshold. `sums` are those of its `count` live digis.
///
/// The threshold is defined on variances that are added as floats in strip order. The sums bound that from both sides,
/// so only close calls, and long or very noisy candidates, go through their digis.
__device__ __forceinline__ bool stands_out(const TileRules& rules, Sums sums, const LiveDigi* digis, unsigned count) {
  if (count <= Sums::most_digis && sums.quarters() < Sums::most_quarters) {
    // The quarter more on each side covers the rounding of the floats.
    const auto quarters = static_cast<float>(sums.quarters());
    if (!sums.has_seed() || !rules.passes_threshold(sums.charge(), (quarters - 1) / 4)) return false;
    if (rules.passes_threshold(sums.charge(), (quarters + static_cast<float>(count + 1)) / 4)) return true;
  }
  std::uint32_t flags = 0;
  std::uint32_t charge = 0;
  float variance = 0;
#pragma unroll 1
  for (const LiveDigi* digi = digis; digi != digis + count; ++digi) {
    const float noise = rules.strips()[digi->key()].noise();
    flags |= digi->word;
    charge += digi->adc();
    variance += noise * noise;
  }
  return (flags & LiveDigi::seed_flag) != 0 && rules.passes_threshold(charge, variance);
}

}  // namespace stripunpack::gpu
