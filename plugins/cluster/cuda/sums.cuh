#pragma once

#include "plugins/cluster/cuda/workspace.cuh"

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
    // Floats from 2^21 on have steps of a quarter, so the last bits of this sum count those.
    constexpr float first_in_quarters = 1U << 21U;
    const float cut = fminf(noise, 22.625F);
    const std::uint32_t quarters = __float_as_uint(__fmaf_rz(cut, cut, first_in_quarters)) & most_quarters;
    return {(adc << 20U) + (quarters << 5U) + (is_seed ? 1 : 0)};
  }
  __device__ std::uint32_t charge() const { return word >> 20U; }
  __device__ std::uint32_t quarters() const { return word >> 5U & 0x7FFFU; }
  __device__ bool has_seed() const { return (word & 0x1FU) != 0; }
};

/// The definition of `stands_out`, which adds the variances as floats in strip order.
__device__ __forceinline__ bool stands_out_exactly(const TileRules& rules, const Workspace& workspace,
                                                   Range candidate) {
  bool has_seed = false;
  std::uint32_t charge = 0;
  float variance = 0;
#pragma unroll 1
  for (unsigned i = candidate.begin; i < candidate.end; ++i) {
    const Sums own{workspace.candidates.sums[i + 1] - workspace.candidates.sums[i]};
    const float noise = rules.strips()[workspace.live[i].key()].noise();
    has_seed |= own.has_seed();
    charge += own.charge();
    variance += noise * noise;
  }
  return has_seed && rules.passes_threshold(charge, variance);
}

/// Whether a candidate that `is_wanted` has a seed and passes the cluster threshold. The sums bound its variance from
/// both sides, so only close calls, and long or very noisy candidates, go through their digis.
__device__ __forceinline__ bool stands_out(const TileRules& rules, const Workspace& workspace, Range candidate,
                                           bool is_wanted) {
  const Sums sums{workspace.candidates.sums[candidate.end] - workspace.candidates.sums[candidate.begin]};
  const bool is_bounded = candidate.size() <= Sums::most_digis && sums.quarters() < Sums::most_quarters;
  // The quarter more on each side covers the rounding of the floats.
  const bool may_pass = rules.passes_threshold(sums.charge(), (static_cast<float>(sums.quarters()) - 1) / 4);
  const bool must_pass =
      rules.passes_threshold(sums.charge(), static_cast<float>(sums.quarters() + candidate.size() + 1) / 4);
  // NOLINTBEGIN(readability-implicit-bool-conversion): && and || would become branches
  bool passes = is_wanted & sums.has_seed() & must_pass;
  if (is_wanted & (!is_bounded | (may_pass != must_pass))) passes = stands_out_exactly(rules, workspace, candidate);
  // NOLINTEND(readability-implicit-bool-conversion)
  return passes;
}

}  // namespace stripunpack::gpu
