#pragma once

#include <cstdint>

#include "cuda_utils/warp_select.cuh"
#include "plugins/suppress/cuda/suppression.hpp"
#include "plugins/suppress/rules.hpp"

namespace stripunpack::gpu {

/// An APV in the registers of a warp: lane `l` has the strips `4l` to `4l + 3`. All lanes call each function together.
/// In a lane's masks, bit `i` stands for its strip `i`.
struct WarpApv {
  static constexpr unsigned per_lane = strips_per_apv / warp::size;
  static constexpr unsigned all_strips = (1U << per_lane) - 1;

  unsigned first_strip;  ///< the lane's, within the channel
  int values[per_lane];
  StripNoise strips[per_lane];

  /// `read(strip)` gives the value of a strip of the channel.
  template <class Read>
  __device__ __forceinline__ WarpApv(const Suppression& with, std::uint32_t row, unsigned apv, bool is_virgin,
                                     Read read)
      : first_strip((apv * strips_per_apv) + (warp::lane() * per_lane)) {
    for (unsigned i = 0; i < per_lane; ++i) {
      const unsigned strip = first_strip + i;
      strips[i] = {with.calibrations.strip_texture[(row * strips_per_channel) + strip]};
      values[i] = static_cast<int>(read(strip));
      if (is_virgin)
        values[i] = suppression::subtract_pedestal(values[i], with.calibrations.pedestals(row, strip), with.config);
    }
  }

  template <class Test>
  __device__ __forceinline__ static unsigned mask_of(Test test) {
    unsigned mask = 0;
    for (unsigned i = 0; i < per_lane; ++i) mask |= test(i) ? 1U << i : 0;
    return mask;
  }

  /// The lane's mask as bits 4 to 7, between those of its two neighbours.
  __device__ __forceinline__ static unsigned with_neighbours(unsigned mask) {
    return from_lane_before(mask) | (mask << per_lane) | (from_lane_after(mask) << (2 * per_lane));
  }

  __device__ __forceinline__ bool is_bad() const {
    return !warp::any(mask_of([&](unsigned i) { return strips[i].is_bad(); }) != all_strips);
  }

  __device__ __forceinline__ bool is_restored_in_hybrid_mode() const {
    const unsigned not_zero = __popc(mask_of([&](unsigned i) { return values[i] != 0; }));
    return warp::sum(not_zero) > suppression::most_suppressed && !is_bad();
  }

  /// Doubled. The `offset` of the APV before serves one without good strips.
  __device__ __forceinline__ int common_mode(bool iterated, int offset) const {
    constexpr unsigned left_out = ~0U;
    unsigned biased[per_lane];
    for (unsigned i = 0; i < per_lane; ++i)
      biased[i] = iterated && strips[i].is_bad() ? left_out : values[i] + suppression::bias;
#pragma unroll 1
    for (int rounds = iterated ? suppression::iterated_medians : 1; rounds > 0; --rounds) {
      unsigned count = 0;
      for (const unsigned value : biased) count += value != left_out ? 1 : 0;
      count = warp::sum(count);
      if (count == 0) break;
      const auto [middle, next] = warp::select<suppression::biased_bits>(biased, (count - 1) / 2);
      offset = static_cast<int>(middle + (count % 2 == 0 ? next : middle)) - (2 * suppression::bias);
      for (unsigned i = 0; i < per_lane; ++i) {
        if (suppression::stands_out(values[i], offset, strips[i])) biased[i] = left_out;
      }
    }
    return offset;
  }

  /// The mask of the strips that zero suppression keeps.
  __device__ __forceinline__ unsigned kept(const SuppressConfig& config) const {
    suppression::Levels levels;
    const int before = from_lane_before(values[per_lane - 1]);
    const int after = from_lane_after(values[0]);
    for (unsigned i = 0; i < per_lane; ++i) {
      levels.set(i, values[i], strips[i], config);
      const bool next_is_larger = (i + 1 < per_lane ? values[i + 1] : after) >= (i > 0 ? values[i - 1] : before);
      levels.next_is_larger |= (next_is_larger ? 1U : 0U) << (per_lane + i);
    }
    levels.low = with_neighbours(levels.low);
    levels.high = with_neighbours(levels.high);
    return (levels.kept() >> per_lane) & all_strips;
  }

  /// Calls `sink(index, strip, value)` for the strips of `mask`, with indices from `index` on. Returns the next index.
  template <class Sink>
  __device__ __forceinline__ unsigned give(unsigned mask, unsigned index, Sink sink) const {
    const auto places = warp::sum_scan<unsigned>(__popc(mask));
    unsigned place = index + places.before;
    for (unsigned i = 0; i < per_lane; ++i) {
      if ((mask >> i & 1U) != 0) sink(place++, first_strip + i, values[i]);
    }
    return index + places.total;
  }

 private:
  // Beyond the ends of the APV all is 0.

  template <class T>
  __device__ static T from_lane_before(T value) {
    value = __shfl_up_sync(warp::all_lanes, value, 1);
    return warp::lane() == 0 ? 0 : value;
  }
  template <class T>
  __device__ static T from_lane_after(T value) {
    value = __shfl_down_sync(warp::all_lanes, value, 1);
    return warp::lane() == warp::size - 1 ? 0 : value;
  }
};

}  // namespace stripunpack::gpu
