#pragma once

#include <cstdint>

#include "cuda_utils/warp_select.cuh"
#include "plugins/suppress/cuda/suppression.hpp"
#include "plugins/suppress/rules.hpp"

namespace stripunpack::gpu {

/// An APV in the registers of a warp: lane `l` has the strips `4l` to `4l + 3`. All lanes call each function together.
class WarpApv {
 public:
  static constexpr unsigned per_lane = strips_per_apv / warp::size;

  /// `read(strip)` gives the value of a strip of the channel.
  template <class Read>
  __device__ __forceinline__ WarpApv(const Suppression& with, std::uint32_t row, unsigned apv, bool is_virgin,
                                     Read read)
      : first_strip_((apv * strips_per_apv) + (warp::lane() * per_lane)) {
    for (unsigned i = 0; i < per_lane; ++i) {
      const unsigned strip = first_strip_ + i;
      strips_[i] = {with.calibrations.strip_texture[(row * strips_per_channel) + strip]};
      values_[i] = static_cast<int>(read(strip));
      if (is_virgin)
        values_[i] = suppression::subtract_pedestal(values_[i], with.calibrations.pedestals(row, strip), with.config);
    }
  }

  /// Subtracts the common mode and returns it, doubled. That of the APV before serves one without good strips.
  __device__ __forceinline__ int subtract_common_mode(bool iterated, int offset) {
    constexpr unsigned left_out = ~0U;
    unsigned biased[per_lane];
    for (unsigned i = 0; i < per_lane; ++i)
      biased[i] = iterated && strips_[i].is_bad() ? left_out : values_[i] + suppression::bias;
#pragma unroll 1
    for (int rounds = iterated ? suppression::iterated_medians : 1; rounds > 0; --rounds) {
      unsigned count = 0;
      for (const unsigned value : biased) count += value != left_out ? 1 : 0;
      count = warp::sum(count);
      if (count == 0) break;
      const auto [middle, next] = warp::select<suppression::biased_bits>(biased, (count - 1) / 2);
      offset = static_cast<int>(middle + (count % 2 == 0 ? next : middle)) - (2 * suppression::bias);
      for (unsigned i = 0; i < per_lane; ++i) {
        if (suppression::stands_out(values_[i], offset, strips_[i])) biased[i] = left_out;
      }
    }
    for (int& value : values_) value = suppression::subtract_common_mode(value, offset);
    return offset;
  }

  /// Calls `sink(index, strip, adc)` for each strip that is kept, with indices from `index` on. Returns the next index.
  template <class Sink>
  __device__ __forceinline__ unsigned keep_strips(const SuppressConfig& config, unsigned index, Sink sink) const {
    // The lane's strips are bits 4 to 7, between those of its two neighbours.
    suppression::Levels levels;
    const int before = from_lane_before(values_[per_lane - 1]);
    const int after = from_lane_after(values_[0]);
    for (unsigned i = 0; i < per_lane; ++i) {
      levels.set(per_lane + i, values_[i], strips_[i], config);
      const bool next_is_larger = (i + 1 < per_lane ? values_[i + 1] : after) >= (i > 0 ? values_[i - 1] : before);
      levels.next_is_larger |= (next_is_larger ? 1U : 0U) << (per_lane + i);
    }
    levels.low = with_neighbours(levels.low);
    levels.high = with_neighbours(levels.high);

    const unsigned kept = (levels.kept() >> per_lane) % (1U << per_lane);
    const auto places = warp::sum_scan<unsigned>(__popc(kept));
    unsigned place = index + places.before;
    for (unsigned i = 0; i < per_lane; ++i) {
      if ((kept >> i & 1U) != 0) sink(place++, first_strip_ + i, suppression::saturate(values_[i]));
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
  __device__ static std::uint32_t with_neighbours(std::uint32_t bits) {
    return (from_lane_before(bits) >> per_lane) | bits | (from_lane_after(bits) << per_lane);
  }

  unsigned first_strip_;
  int values_[per_lane];
  StripNoise strips_[per_lane];
};

/// Suppresses a raw channel with a warp, an APV at a time, and returns how many strips it has given to `sink`.
template <class Read, class Sink>
__device__ __forceinline__ unsigned suppress_channel(const Suppression& with, std::uint32_t row, ChannelKind kind,
                                                     Read read, Sink sink) {
  const bool is_virgin = kind == ChannelKind::virgin_raw;
  if (is_virgin &&
      (!with.calibrations.has_pedestals || with.calibrations.pedestals(row, 0) == ConditionsTables::no_pedestal)) {
    if (warp::lane() == 0) atomicMin(with.no_pedestals, row);
    return 0;
  }
  unsigned kept = 0;
  int offset = 0;
#pragma unroll 1
  for (unsigned index = 0; index < apvs_per_channel; ++index) {
    WarpApv apv(with, row, index, is_virgin, read);
    offset = apv.subtract_common_mode(with.config.iterated_median, offset);
    kept = apv.keep_strips(with.config, kept, sink);
  }
  __syncwarp();
  return kept;
}

}  // namespace stripunpack::gpu
