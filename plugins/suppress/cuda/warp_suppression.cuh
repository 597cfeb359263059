#pragma once

#include <cstdint>

#include "plugins/suppress/cuda/warp_baseline.cuh"

// What a warp does to a channel, an APV at a time. Each function calls `sink(index, strip, adc)` for the digis that it
// makes, with indices from 0 and strips within the channel.

namespace stripunpack::gpu {

struct Kept {
  unsigned count = 0;
  unsigned restored_apvs = 0;  ///< a bit for each
};

/// Raises the alarm if not.
__device__ __forceinline__ bool has_pedestals(const Suppression& with, std::uint32_t row) {
  if (with.calibrations.has_pedestals && with.calibrations.pedestals(row, 0) != ConditionsTables::no_pedestal)
    return true;
  if (warp::lane() == 0) atomicMin(with.no_pedestals, row);
  return false;
}

template <class Sink>
__device__ __forceinline__ auto saturating(Sink sink) {
  return [=](unsigned index, unsigned strip, int value) { sink(index, strip, suppression::saturate(value)); };
}

/// Subtracts the baseline of a raw APV, if it is to be restored.
__device__ __forceinline__ bool restore(WarpApv& apv, int offset, const SuppressConfig& config, BaselineRoom& room) {
  if (config.hybrid ? !apv.is_restored_in_hybrid_mode()
                    : !config.restore_baseline || !baseline::is_dragged_down(offset) || apv.is_bad()) {
    return false;
  }
  WarpBaseline found(apv, room);
  if (!config.hybrid && !found.is_distorted()) return false;
  found.clean(apv);
  found.subtract_from(apv, offset);
  return true;
}

/// For a raw channel. `read(strip)` gives its values.
template <class Read, class Sink>
__device__ __forceinline__ Kept suppress_channel(const Suppression& with, std::uint32_t row, ChannelKind kind,
                                                 BaselineRoom& room, Read read, Sink sink) {
  const bool is_virgin = kind == ChannelKind::virgin_raw;
  if (is_virgin && !has_pedestals(with, row)) return {};
  Kept kept;
  int offset = 0;
#pragma unroll 1
  for (unsigned index = 0; index < apvs_per_channel; ++index) {
    WarpApv apv(with, row, index, is_virgin, read);
    offset = apv.common_mode(with.config.iterated_median, offset);
    if (restore(apv, offset, with.config, room)) {
      kept.restored_apvs |= 1U << index;
    } else {
      for (int& value : apv.values) value = suppression::subtract_common_mode(value, offset);
    }
    kept.count = apv.give(apv.kept(with.config), kept.count, saturating(sink));
  }
  __syncwarp();
  return kept;
}

/// For a virgin-raw channel.
template <class Read, class Sink>
__device__ __forceinline__ Kept emulate_hybrid(const Suppression& with, std::uint32_t row, Read read, Sink sink) {
  if (!has_pedestals(with, row)) return {};
  Kept kept;
#pragma unroll 1
  for (unsigned index = 0; index < apvs_per_channel; ++index) {
    WarpApv apv(with, row, index, true, read);
    for (int& value : apv.values) value = suppression::to_hybrid(value);
    const int offset = apv.common_mode(false, 0);
    unsigned mask = WarpApv::all_strips;
    if (offset >= 2 * suppression::least_suppressed_median || apv.is_bad()) {
      for (int& value : apv.values) value = 2 * suppression::subtract_common_mode(value, offset);
      mask = apv.kept(with.config);
    }
    kept.count = apv.give(mask, kept.count, [&](unsigned i, unsigned strip, int value) {
      sink(i, strip, suppression::adc_of_kept(value, with.config));
    });
  }
  return kept;
}

/// For the `count` digis of a zero-suppressed channel.
template <class Sink>
__device__ __forceinline__ Kept suppress_hybrid(const Suppression& with, std::uint32_t row, const std::uint16_t* strips,
                                                const std::uint16_t* adcs, unsigned count, BaselineRoom& room,
                                                Sink sink) {
  const auto in_first_apv = warp::sum<unsigned>(__popc(WarpApv::mask_of([&](unsigned k) {
    const unsigned i = (k * warp::size) + warp::lane();
    return i < count && strips[i] % strips_per_channel < strips_per_apv;
  })));
  Kept kept;
#pragma unroll 1
  for (unsigned index = 0; index < apvs_per_channel; ++index) {
    const Range digis = index == 0 ? Range{0, in_first_apv} : Range{in_first_apv, count};
    if (digis.size() <= suppression::most_suppressed) {
      for (unsigned i = warp::lane(); i < digis.size(); i += warp::size)
        saturating(sink)(kept.count + i, strips[digis.begin + i] % strips_per_channel, adcs[digis.begin + i]);
      kept.count += digis.size();
      continue;
    }
    __syncwarp();  // the room is free
    warp::fill(room.levels, strips_per_apv, 0);
    for (unsigned k = 0, i = digis.begin + warp::lane(); k < WarpApv::per_lane; ++k, i += warp::size) {
      if (i < digis.end) room.levels[strips[i] % strips_per_apv] = static_cast<std::int16_t>(adcs[i]);
    }
    __syncwarp();
    WarpApv apv(with, row, index, false,
                [&](unsigned strip) { return suppression::from_hybrid(room.levels[strip % strips_per_apv]); });
    unsigned mask = WarpApv::mask_of([&](unsigned i) { return apv.values[i] > 0; });
    if (apv.is_restored_in_hybrid_mode()) {
      WarpBaseline found(apv, room);
      found.clean(apv);
      // The values are even, so their common mode is whole, and drops out where there is a baseline.
      found.subtract_from(apv, found.has_too_few_points() ? apv.common_mode(true, 0) : 0);
      kept.restored_apvs |= 1U << index;
      mask = apv.kept(with.config);
    }
    kept.count = apv.give(mask, kept.count, saturating(sink));
  }
  return kept;
}

}  // namespace stripunpack::gpu
