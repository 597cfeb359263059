#pragma once

#include "cuda_utils/warp_select.cuh"
#include "plugins/cluster/cuda/workspace.cuh"

namespace stripunpack::gpu {

/// Cleans the APV with which `digis` begin. Each lane takes every 32nd digi.
__device__ __forceinline__ void remove_shot(KeyedDigi* digis, unsigned count) {
  constexpr unsigned per_lane = strips_per_apv / warp::size;
  constexpr unsigned elsewhere = ~0U;
  const unsigned apv = digis[0].key() / strips_per_apv;
  unsigned below_top[per_lane];  // so that the largest value ranks first
  bool is_wide = false;
  for (unsigned k = 0; k < per_lane; ++k) {
    const unsigned i = (k * warp::size) + warp::lane();
    const bool belongs = i < count && digis[i].key() / strips_per_apv == apv;
    below_top[k] = belongs ? KeyedDigi::most_adc - digis[i].adc() : elsewhere;
    is_wide = is_wide || (belongs && digis[i].adc() > 255);
  }
  const auto [last_above, first_below] = warp::select<KeyedDigi::adc_bits>(below_top, Shot::most_digis - 1);
  const Shot shot{KeyedDigi::most_adc - last_above, KeyedDigi::most_adc - first_below, !warp::any(is_wide)};
  __syncwarp();
  for (unsigned k = 0; k < per_lane; ++k) {
    if (below_top[k] == elsewhere || shot.is_left_alone()) continue;
    KeyedDigi& digi = digis[(k * warp::size) + warp::lane()];
    digi = KeyedDigi::of(digi.key(), shot.removes(digi.adc()) ? KeyedDigi::removed : shot.cleaned(digi.adc()));
  }
  __syncwarp();
}

/// A shot begins at the first digi of an APV, if the digi 64 places on is still in that APV.
__device__ __forceinline__ void remove_shots(KeyedDigi* digis, unsigned count) {
  const auto apv_of = [&](unsigned i) { return digis[i].key() / strips_per_apv; };
  for (unsigned start = 0; start + Shot::most_digis < count; start += warp::size) {
    const unsigned i = start + warp::lane();
    const bool begins = i + Shot::most_digis < count && apv_of(i) == apv_of(i + Shot::most_digis) &&
                        (i == 0 || apv_of(i - 1) != apv_of(i));
    // Two shots cannot begin within 32 digis.
    const unsigned lane = warp::first_lane(warp::ballot(begins));
    if (lane < warp::size) remove_shot(digis + start + lane, count - start - lane);
  }
  __syncwarp();
}

}  // namespace stripunpack::gpu
