#pragma once

#include "cuda_utils/warp.cuh"
#include "plugins/cluster/cuda/workspace.cuh"
#include "plugins/cluster/hybrid.hpp"

// What the digis of `WideRows` need before they are judged. All lanes take part.
namespace stripunpack::gpu {

/// Lane `r` gives the kind and packing of row `r`.
__device__ __forceinline__ WideRows find_wide_rows(ChannelKind kind, fed::Packing packing) {
  const WideRows own = WideRows::of(0, kind, packing);
  return {warp::ballot(own.all != 0), warp::ballot(own.ten_bit != 0)};
}

/// Reports the rows of the APVs that have the mark of hybrid data. `first_index` stands for row 0 of the tile.
__device__ __forceinline__ void report_hybrid(const KeyedDigi* digis, unsigned count, WideRows wide,
                                              std::uint32_t first_index, std::uint32_t* alarm) {
  constexpr unsigned last = strips_per_apv - 1;
#pragma unroll 1
  for (unsigned i = warp::lane(); i + last < count; i += warp::size) {
    const std::uint32_t key = digis[i].key();
    if (digis[i + last].key() != key + last || key % strips_per_apv != 0 || !WideRows::has(wide.ten_bit, key)) continue;
    unsigned high = 0;
#pragma unroll 1
    while (high < strips_per_apv && digis[i + high].adc() >= hybrid::least_adc) ++high;
    if (high == strips_per_apv) atomicMin(alarm, first_index + (key / strips_per_channel));
  }
  __syncwarp();
}

__device__ __forceinline__ void saturate(KeyedDigi* digis, unsigned count, WideRows wide) {
#pragma unroll 1
  for (unsigned i = warp::lane(); i < count; i += warp::size) {
    const KeyedDigi digi = digis[i];
    if (digi.adc() > 254 && WideRows::has(wide.all, digi.key()))
      digis[i] = KeyedDigi::of(digi.key(), suppression::saturate(static_cast<int>(digi.adc())));
  }
  __syncwarp();
}

}  // namespace stripunpack::gpu
