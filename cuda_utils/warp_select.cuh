#pragma once

#include "cuda_utils/warp.cuh"

namespace stripunpack::warp {

struct RankedPair {
  unsigned value;
  unsigned next;
};

/// The values that would stand at `rank` and after it, if those of all lanes were sorted upwards from rank 0.
///
/// The one at `rank` must have at most `Bits` bits, so larger values take no part. It is found bit by bit, from the
/// top.
template <unsigned Bits, unsigned PerLane>
__device__ __forceinline__ RankedPair select(const unsigned (&values)[PerLane], unsigned rank) {
  const auto count_below = [&](unsigned limit) {
    unsigned count = 0;
    for (const unsigned value : values) count += value < limit ? 1 : 0;
    return sum(count);
  };
  unsigned found = 0;
#pragma unroll 1
  for (unsigned bit = 1U << (Bits - 1); bit != 0; bit >>= 1U) {
    if (count_below(found | bit) <= rank) found |= bit;
  }
  if (count_below(found + 1) > rank + 1) return {found, found};
  unsigned above = ~0U;
  for (const unsigned value : values) above = value > found ? min(above, value) : above;
  return {found, minimum(above)};
}

}  // namespace stripunpack::warp
