#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstdint>

#include "cuda_utils/warp.cuh"
#include "dataformats/channel_locs.hpp"
#include "plugins/unpack/cuda/cursor.cuh"

namespace stripunpack::gpu {

/// Four digis in a row, which one lane has.
struct DigiQuad {
  static constexpr unsigned size = 4;

  std::uint32_t keys[size];
  std::uint32_t adcs[size];
};

/// Decodes zero-suppressed channels with a warp, one channel for each lane, for the unpacker and the clusterizer.
///
/// Channels are short and unequal, so a lane only walks its channel's group headers, and marks the first digi of each
/// group with a `Cursor`. Then the lanes spread over the digis, four each, and go by the last mark before a digi.
///
/// A digi's *key* is its strip in the channel plus the channel's `first_key`.
class GroupDecoder {
 public:
  /// The 16-byte chunks that the longest sound channel can touch: a group of one 16-bit value for each strip.
  static constexpr unsigned most_chunks_of_channel = (strips_per_channel * 4 / sizeof(uint4)) + 1;

  /// A lane without a channel passes an empty `place`.
  __device__ GroupDecoder(const std::uint8_t* bytes, ChannelPlace place, std::uint32_t first_key)
      : bytes_(bytes), place_(place), first_key_(first_key) {
    const bool has_groups = place.kind() == ChannelKind::zero_suppressed;
    const auto chunks = divide_up<std::uint32_t>((place.position() % sizeof(uint4)) + place.length(), sizeof(uint4));
    own_ = has_groups ? place.digis() | (chunks << 16U) : strips_per_channel;
    before_ = warp::sum_scan(own_).before;
  }

  /// The digis of the lanes before this one. A channel that is not zero-suppressed counts as 256.
  __device__ unsigned digis_before() const { return digis(before_); }
  __device__ unsigned digis_up_to_here() const { return digis(before_ + own_); }

  /// Where the run of zero-suppressed channels that begins at lane `first` ends, at `last` at the latest, if it may
  /// have `most_digis` and `most_chunks`. That is `first` itself if that channel is of another kind.
  __device__ unsigned end_of_run(unsigned first, unsigned last, unsigned most_digis, unsigned most_chunks) const {
    const std::uint32_t used = before_ + own_ - warp::from_lane(before_, first);
    const bool stops =
        place_.kind() != ChannelKind::zero_suppressed || digis(used) > most_digis || chunks(used) > most_chunks;
    return min(last, warp::first_lane(warp::ballot(stops && warp::lane() >= first)));
  }

  /// The digis of a run that is not empty.
  __device__ unsigned digis_of_run(unsigned first, unsigned end) const {
    return digis(warp::from_lane(before_ + own_, end - 1) - warp::from_lane(before_, first));
  }

  /// Decodes a run that is not empty, and numbers its digis as `indices`. They begin below 16, which lets the caller
  /// align its stores.
  ///
  /// It calls `sink(index, quad)` for each multiple of 4 below their end, and values outside `indices` mean nothing.
  /// `marks` has a word for each index, which `sink` may overwrite. `stage` has one chunk more than the run needs.
  template <class Sink>
  __device__ __forceinline__ void decode(unsigned first, unsigned end, Range indices, uint4* marks, uint4* stage,
                                         Sink sink) const {
    const std::uint32_t before = before_ - warp::from_lane(before_, first) + indices.begin;
    const bool takes_part = warp::lane() >= first && warp::lane() < end && own_ != 0;
    const auto* staged = reinterpret_cast<const std::uint8_t*>(stage);
    if (takes_part) start_staging(stage + chunks(before));
    warp::fill(marks, divide_up(indices.end, DigiQuad::size), uint4{});
    __pipeline_wait_prior(0);
    if (warp::any(takes_part && Cursor::format(place_) != 0)) {
      if (takes_part) mark_groups<false>(before, staged, reinterpret_cast<std::uint32_t*>(marks));
      spread<false>(indices.end, marks, staged, sink);
    } else {
      if (takes_part) mark_groups<true>(before, staged, reinterpret_cast<std::uint32_t*>(marks));
      spread<true>(indices.end, marks, staged, sink);
    }
  }

 private:
  // Digis and chunks are summed in one scan, as the two halves of a word.
  __device__ static unsigned digis(std::uint32_t both) { return both & 0xFFFFU; }
  __device__ static unsigned chunks(std::uint32_t both) { return both >> 16U; }

  /// The second mark, or the first if there is no second.
  __device__ static std::uint32_t later(std::uint32_t first, std::uint32_t second) {
    return second != 0 ? second : first;
  }

  /// An asynchronous copy to shared memory. Two chunks share a sector, which L1 then fetches only once.
  __device__ static void copy_through_l1(uint4* to, const uint4* from) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(to))),
                 "l"(from)
                 : "memory");
#else
    *to = *from;
#endif
  }

  __device__ __forceinline__ void start_staging(uint4* to) const {
    const uint4* from = reinterpret_cast<const uint4*>(bytes_) + (place_.position() / sizeof(uint4));
#pragma unroll 1
    for (const uint4* end = to + chunks(own_); to != end; ++to, ++from) copy_through_l1(to, from);
    __pipeline_commit();
  }

  template <bool Plain>
  __device__ __forceinline__ void mark_groups(std::uint32_t before, const std::uint8_t* stage,
                                              std::uint32_t* marks) const {
    const std::uint32_t flip = Plain ? 7 : place_.flip();
    const std::uint32_t bits = Plain ? 8 : fed::bits_of(place_.packing());
    const std::uint32_t origin = (Plain ? 0 : Cursor::format(place_)) + first_key_;
    const std::uint32_t step = Cursor::step<Plain>(origin);
    std::uint32_t position = (chunks(before) * sizeof(uint4)) + (place_.position() % sizeof(uint4));
    std::uint32_t index = digis(before);
    const std::uint32_t end = index + digis(own_);
    do {
      marks[index] = origin + Cursor::at(position + fed::group_header_bytes) + stage[position ^ flip] - (index * step);
      const std::uint32_t count = group_size(stage[(position + 1) ^ flip]);
      position += fed::group_header_bytes + (Plain ? count : divide_up(count * bits, 8U));
      index += count;
    } while (index < end);
  }

  template <bool Plain, class Sink>
  __device__ __forceinline__ static void spread(unsigned count, const uint4* marks, const std::uint8_t* stage,
                                                Sink sink) {
    __syncwarp();
    std::uint32_t carried = Cursor::at(0);  // the last mark of the steps before
#pragma unroll 1
    for (unsigned start = 0; start < count; start += warp::size * DigiQuad::size) {
      const unsigned index = start + (warp::lane() * DigiQuad::size);
      const uint4 loaded = index < count ? marks[index / DigiQuad::size] : uint4{};
      std::uint32_t own[DigiQuad::size]{loaded.x, loaded.y, loaded.z, loaded.w};
      for (unsigned i = 1; i < DigiQuad::size; ++i) own[i] = later(own[i - 1], own[i]);
      const std::uint32_t before = warp::last_below(own[3], own[3] != 0, carried);
      carried = warp::from_lane(later(before, own[3]), warp::size - 1);
      if (index >= count) continue;

      DigiQuad quad;
      for (unsigned i = 0; i < DigiQuad::size; ++i) {
        const std::uint32_t mark = later(before, own[i]);
        const std::uint32_t cursor = mark + ((index + i) * Cursor::step<Plain>(mark));
        quad.keys[i] = Cursor::key(cursor);
        quad.adcs[i] = Cursor::value<Plain>(cursor, stage);
      }
      sink(index, quad);
    }
    __syncwarp();
  }

  const std::uint8_t* bytes_;
  ChannelPlace place_;
  std::uint32_t first_key_;
  std::uint32_t own_;
  std::uint32_t before_;
};

/// The place that another lane has.
__device__ __forceinline__ ChannelPlace place_of_lane(ChannelPlace place, unsigned lane) {
  return cub::ShuffleIndex<warp::size>(place, static_cast<int>(lane), warp::all_lanes);
}

}  // namespace stripunpack::gpu
