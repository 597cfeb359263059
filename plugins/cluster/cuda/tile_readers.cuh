#pragma once

#include "dataformats/digis.hpp"
#include "plugins/cluster/bounds.hpp"
#include "plugins/cluster/cuda/wide_values.cuh"
#include "plugins/suppress/cuda/warp_suppression.cuh"
#include "plugins/unpack/cuda/group_decoder.cuh"

// The two ways in which a warp gets the digis of a tile. Lane `r` stands for row `r`. A reader tells how many digis the
// rows have at most, and `read`s the rows `first` to `end` into the workspace, returning the true count.

namespace stripunpack::gpu {

/// Suppresses the raw row of lane `lane`, and puts its digis behind the `count` that the workspace has.
template <class Read>
__device__ __forceinline__ unsigned read_raw_row(const Suppression& with, const Tile& tile, unsigned lane,
                                                 ChannelKind kind, Read read, Workspace& workspace, unsigned count) {
  const auto sink = [&](unsigned i, unsigned strip, unsigned adc) {
    workspace.digis[count + i] = KeyedDigi::of((lane * strips_per_channel) + strip, adc);
  };
  return suppress_channel(with, tile.first_row + lane, kind, workspace.baseline, read, sink).count;
}

/// Decodes FED bytes, so that no digi ever reaches global memory.
class RawReader {
 public:
  struct Input {
    const std::uint8_t* bytes;
    const ChannelPlace* places;
  };
  static constexpr bool may_remove_shots = false;

  /// `first` is the index of the tile's first row among those of all events.
  __device__ RawReader(const Input& input, const Tile& tile, std::uint32_t first)
      : bytes_(input.bytes),
        place_(warp::lane() < tile.rows ? input.places[first + warp::lane()] : ChannelPlace{}),
        decoder_(bytes_, place_, warp::lane() * strips_per_channel) {}

  __device__ ClusterBounds<std::uint32_t> bounds(const Tile& tile, const ClusterConfig& config) const {
    const std::uint32_t bytes = warp::sum(place_ == ChannelPlace{} ? 0 : fed::lite_header_bytes + place_.length());
    return ClusterBounds<std::uint32_t>::of_bytes(bytes, tile.rows, config);
  }
  __device__ WideRows wide_rows() const { return find_wide_rows(place_.kind(), place_.packing()); }
  __device__ unsigned digis_before() const { return decoder_.digis_before(); }
  __device__ unsigned digis_up_to_here() const { return decoder_.digis_up_to_here(); }

  __device__ __forceinline__ unsigned read(unsigned first, unsigned end, const Tile& tile, const Suppression& with,
                                           Workspace& workspace) const {
    unsigned count = 0;
    while (first < end) {
      const unsigned run_end = decoder_.end_of_run(first, end, Workspace::most_digis, Workspace::most_chunks);
      if (run_end > first) {
        count = decode_run(first, run_end, count, workspace);
        first = run_end;
      } else {
        const ChannelPlace raw = place_of_lane(place_, first);
        count += read_raw_row(
            with, tile, first++, raw.kind(), [&](unsigned strip) { return read_raw_value(bytes_, raw, strip); },
            workspace, count);
      }
    }
    return count;
  }

 private:
  /// Appends to `count` digis, and returns the new count. Those that share the first quad are set aside meanwhile.
  __device__ __forceinline__ unsigned decode_run(unsigned first, unsigned end, unsigned count,
                                                 Workspace& workspace) const {
    const unsigned lead = count % DigiQuad::size;
    const unsigned digis = decoder_.digis_of_run(first, end);
    uint4* quads = workspace.quads + (count / DigiQuad::size);
    KeyedDigi* earlier = workspace.digis + count - lead + warp::lane();
    const KeyedDigi set_aside = warp::lane() < lead ? *earlier : KeyedDigi{};
    __syncwarp();
    decoder_.decode(first, end, {lead, lead + digis}, quads, workspace.stage,
                    [&](unsigned index, const DigiQuad& quad) {
                      const auto word = [&](unsigned i) { return KeyedDigi::of(quad.keys[i], quad.adcs[i]).word; };
                      quads[index / DigiQuad::size] = {word(0), word(1), word(2), word(3)};
                    });
    if (warp::lane() < lead) *earlier = set_aside;
    __syncwarp();
    return count + digis;
  }

  const std::uint8_t* bytes_;
  ChannelPlace place_;
  GroupDecoder decoder_;
};

/// Loads stored digis.
class DigisReader {
 public:
  struct Input {
    const std::uint32_t* offsets;
    const ChannelKind* kinds;
    const fed::Packing* packings;
    const std::uint16_t* strips;
    const std::uint16_t* adcs;
  };
  static constexpr bool may_remove_shots = true;

  __device__ DigisReader(const Input& input, const Tile& tile, std::uint32_t first)
      : strips_(input.strips + input.offsets[first]),
        adcs_(input.adcs + input.offsets[first]),
        before_(input.offsets[first + min(warp::lane(), tile.rows)] - input.offsets[first]),
        up_to_here_(input.offsets[first + min(warp::lane() + 1, tile.rows)] - input.offsets[first]),
        kind_(warp::lane() < tile.rows ? input.kinds[first + warp::lane()] : ChannelKind::zero_suppressed),
        packing_(warp::lane() < tile.rows ? input.packings[first + warp::lane()] : fed::Packing::bits8) {}

  __device__ ClusterBounds<std::uint32_t> bounds(const Tile& tile, const ClusterConfig& config) const {
    return ClusterBounds<std::uint32_t>::of_digis(warp::from_lane(up_to_here_, warp::size - 1), tile.rows, config);
  }
  __device__ WideRows wide_rows() const { return find_wide_rows(kind_, packing_); }
  __device__ unsigned digis_before() const { return before_; }
  __device__ unsigned digis_up_to_here() const { return up_to_here_; }

  __device__ __forceinline__ unsigned read(unsigned first, unsigned end, const Tile& tile, const Suppression& with,
                                           Workspace& workspace) const {
    unsigned count = 0;
    while (first < end) {
      const unsigned from = warp::from_lane(before_, first);
      const unsigned run_end =
          min(end, warp::first_lane(warp::ballot(kind_ != ChannelKind::zero_suppressed && warp::lane() >= first)));
      if (run_end > first) {
        count += load({from, warp::from_lane(up_to_here_, run_end - 1)}, workspace.digis + count);
        first = run_end;
      } else {
        const auto kind = static_cast<ChannelKind>(warp::from_lane(static_cast<unsigned>(kind_), first));
        count += read_raw_row(
            with, tile, first++, kind, [&](unsigned strip) { return adcs_[from + strip]; }, workspace, count);
      }
    }
    return count;
  }

 private:
  __device__ __forceinline__ unsigned load(Range range, KeyedDigi* digis) const {
#pragma unroll 2
    for (unsigned start = range.begin; start < range.end; start += warp::size) {
      const unsigned i = start + warp::lane();
      unsigned row = 0;  // the last that begins at or before digi `i`
      for (unsigned step = warp::size / 2; step != 0; step /= 2)
        row += warp::from_lane(before_, row + step) <= i ? step : 0;
      if (i < range.end)
        digis[i - range.begin] =
            KeyedDigi::of((row * strips_per_channel) + (strips_[i] % strips_per_channel), adcs_[i]);
    }
    __syncwarp();
    return range.size();
  }

  const std::uint16_t* strips_;
  const std::uint16_t* adcs_;
  unsigned before_;
  unsigned up_to_here_;
  ChannelKind kind_;
  fed::Packing packing_;
};

}  // namespace stripunpack::gpu
