#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstdint>

#include "cuda_utils/warp.cuh"
#include "dataformats/channel_locs.hpp"
#include "plugins/unpack/rules/values.hpp"

namespace stripunpack::gpu {

/// Points at one value among the staged bytes. The next value of its group is one addition away. It is never 0.
///
///     bit 31: half-word flip | 30..28: packing | 27..13: position, in steps of 2 bits | 12..0: key
class Cursor {
 public:
  static constexpr std::uint32_t key_bits = 13;
  static constexpr std::uint32_t most_staged_bytes = 8192;

  __device__ static std::uint32_t format(ChannelPlace place) {
    return (static_cast<std::uint32_t>(place.packing()) << format_shift) | (place.flip() == 3 ? half_word_flip : 0);
  }
  __device__ static std::uint32_t at(std::uint32_t position) { return position << byte_shift; }
  __device__ static std::uint32_t key(std::uint32_t cursor) { return cursor % (1U << key_bits); }

  // `Plain` promises format 0: unscaled 8-bit values in S-link order, as nearly all data are.

  template <bool Plain>
  __device__ static std::uint32_t step(std::uint32_t cursor) {
    return 1 + ((Plain ? 8 : fed::bits_of(packing(cursor))) << (byte_shift - 3));
  }

  template <bool Plain>
  __device__ static std::uint32_t value(std::uint32_t cursor, const std::uint8_t* stage) {
    if (Plain) return stage[(cursor >> byte_shift) ^ 7U];
    return read_value(stage, (cursor >> byte_shift) % most_staged_bytes, cursor >> (byte_shift - 3) & 6U,
                      (cursor & half_word_flip) != 0 ? 3 : 7, packing(cursor));
  }

 private:
  static constexpr std::uint32_t byte_shift = key_bits + 2;
  static constexpr std::uint32_t format_shift = 28;
  static constexpr std::uint32_t half_word_flip = 1U << 31U;

  __device__ static fed::Packing packing(std::uint32_t cursor) {
    return static_cast<fed::Packing>(cursor >> format_shift & 7U);
  }
};

/// Decodes zero-suppressed channels with a warp, one channel for each lane, for the unpacker and the clusterizer.
///
/// Channels are short and unequal, so a lane only walks its channel's group headers, and marks the first digi of each
/// group with a `Cursor`. Then the lanes spread over the digis, and each steps on from the last mark before it.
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
    const std::uint32_t chunks =
        divide_up<std::uint32_t>((place.position() % sizeof(uint4)) + place.length(), sizeof(uint4));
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

  /// Calls `sink(index, key, adc)` for each digi of a run that is not empty, with the lanes on consecutive indices
  /// from 0. `marks` must be zero for as many digis, and `sink` may overwrite the mark at its index. Returns
  /// their number.
  template <class Sink>
  __device__ __forceinline__ unsigned decode(unsigned first, unsigned end, std::uint32_t* marks, uint4* stage,
                                             Sink sink) const {
    const std::uint32_t base = warp::from_lane(before_, first);
    const unsigned count = digis(warp::from_lane(before_ + own_, end - 1) - base);
    const bool takes_part = warp::lane() >= first && warp::lane() < end && own_ != 0;
    const auto* staged = reinterpret_cast<const std::uint8_t*>(stage);
    if (takes_part) stage_channel(stage + chunks(before_ - base));
    if (warp::any(takes_part && Cursor::format(place_) != 0)) {
      if (takes_part) mark_groups<false>(before_ - base, staged, marks);
      spread<false>(count, marks, staged, sink);
    } else {
      if (takes_part) mark_groups<true>(before_ - base, staged, marks);
      spread<true>(count, marks, staged, sink);
    }
    return count;
  }

 private:
  // Digis and chunks are summed in one scan, as the two halves of a word.
  __device__ static unsigned digis(std::uint32_t both) { return both & 0xFFFFU; }
  __device__ static unsigned chunks(std::uint32_t both) { return both >> 16U; }

  __device__ __forceinline__ void stage_channel(uint4* to) const {
    const uint4* from = reinterpret_cast<const uint4*>(bytes_) + (place_.position() / sizeof(uint4));
#pragma unroll 1
    for (const uint4* end = to + chunks(own_); to != end; ++to, ++from)
      __pipeline_memcpy_async(to, from, sizeof(uint4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }

  template <bool Plain>
  __device__ __forceinline__ void mark_groups(std::uint32_t before, const std::uint8_t* stage,
                                              std::uint32_t* marks) const {
    const std::uint32_t flip = Plain ? 7 : place_.flip();
    const std::uint32_t bits = Plain ? 8 : fed::bits_of(place_.packing());
    const std::uint32_t origin =
        (Plain ? 0 : Cursor::format(place_)) + Cursor::at(fed::group_header_bytes) + first_key_;
    std::uint32_t position = (chunks(before) * sizeof(uint4)) + (place_.position() % sizeof(uint4));
    std::uint32_t index = digis(before);
    const std::uint32_t end = index + digis(own_);
    do {
      marks[index] = origin + Cursor::at(position) + stage[position ^ flip];
      const std::uint32_t count = group_size(stage[(position + 1) ^ flip]);
      position += fed::group_header_bytes + (Plain ? count : divide_up(count * bits, 8U));
      index += count;
    } while (index < end);
  }

  template <bool Plain, class Sink>
  __device__ __forceinline__ static void spread(unsigned count, const std::uint32_t* marks, const std::uint8_t* stage,
                                                Sink sink) {
    __syncwarp();
    // Lane 0 stands in as a mark for a group that goes on from the 32 digis before.
    std::uint32_t carried = 0;
    const unsigned marks_in_reach = warp::lanes_up_to_here();
    for (unsigned start = 0; start < count; start += warp::size) {
      const unsigned index = start + warp::lane();
      const std::uint32_t mark = index < count ? marks[index] : 0;
      const unsigned source = warp::last_lane((warp::ballot(mark != 0) & marks_in_reach) | 1U);
      std::uint32_t cursor = warp::from_lane(mark != 0 ? mark : carried, source);
      const std::uint32_t step = Cursor::step<Plain>(cursor);
      cursor += (warp::lane() - source) * step;
      carried = warp::from_lane(cursor + step, warp::size - 1);
      if (index < count) sink(index, Cursor::key(cursor), Cursor::value<Plain>(cursor, stage));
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

/// Zeroes at least `count` marks, which are aligned to 16 bytes.
__device__ __forceinline__ void clear_marks(std::uint32_t* marks, unsigned count) {
  warp::fill(reinterpret_cast<uint4*>(marks), divide_up(count, 4U), uint4{});
}

}  // namespace stripunpack::gpu
