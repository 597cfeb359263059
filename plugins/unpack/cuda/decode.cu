// A warp for each 32 rows. Their digis are consecutive in the output, so all stores are coalesced.

#include "cuda_utils/launch.cuh"
#include "plugins/unpack/cuda/group_decoder.cuh"
#include "plugins/unpack/cuda/steps.hpp"

namespace stripunpack::gpu {
namespace {

constexpr unsigned warps_per_block = 4;
constexpr unsigned block_threads = warps_per_block * warp::size;

/// A warp's shared memory. Rows that need more are decoded in several runs.
struct Workspace {
  /// Stores begin at a multiple of so many digis, which fill a sector.
  static constexpr unsigned alignment = 16;
  static constexpr unsigned most_digis = 688;
  static constexpr unsigned most_chunks = 111;
  static_assert(most_digis >= strips_per_channel && most_chunks >= GroupDecoder::most_chunks_of_channel);

  uint4 marks[(alignment + most_digis) / DigiQuad::size];
  uint4 stage[most_chunks + 1];
};

/// `column + index` is aligned to the quad, which takes one store unless it reaches out of `indices`.
__device__ __forceinline__ void store_quad(const std::uint32_t (&values)[DigiQuad::size], std::uint16_t* column,
                                           unsigned index, Range indices) {
  if (index + DigiQuad::size <= indices.begin) return;
  if (index >= indices.begin && index + DigiQuad::size <= indices.end) {
    const std::uint64_t upper = values[2] + (values[3] << 16U);
    *reinterpret_cast<std::uint64_t*>(column + index) = (upper << 32U) | (values[0] + (values[1] << 16U));
    return;
  }
  for (unsigned i = 0; i < DigiQuad::size; ++i) {
    if (index + i - indices.begin < indices.size()) column[index + i] = values[i];
  }
}

__global__ void __launch_bounds__(block_threads)
    decode_kernel(const std::uint8_t* bytes, const ChannelLocsView locs, DigisView digis) {
  __shared__ Workspace workspaces[warps_per_block];
  const unsigned warp_index = warp::index_in_block();
  Workspace& workspace = workspaces[warp_index];

  const std::uint32_t row = (((blockIdx.x * warps_per_block) + warp_index) * warp::size) + warp::lane();
  const std::uint32_t index = (blockIdx.y * locs.shape.rows) + row;
  ChannelPlace place;
  std::uint32_t offset = 0;
  std::uint32_t first_strip = 0;
  if (row < locs.shape.rows) {
    place = locs.places[index];
    offset = locs.digi_offsets[index];
    first_strip = locs.cabling.first_strip(row);
    digis.offsets[index] = offset;
    digis.kind[index] = place.kind();
    digis.packing[index] = place.packing();
    if (index + 1 == locs.places.size()) digis.offsets[index + 1] = offset + place.digis();
  }

  const GroupDecoder decoder(bytes, place, first_strip);
  for (unsigned waiting = warp::ballot(place != ChannelPlace{}); waiting != 0;) {
    const unsigned first = warp::first_lane(waiting);
    const std::uint32_t first_digi = warp::from_lane(offset, first);
    std::uint16_t* strips = digis.strip.data() + first_digi;
    std::uint16_t* adcs = digis.adc.data() + first_digi;
    unsigned end = decoder.end_of_run(first, warp::size, Workspace::most_digis, Workspace::most_chunks);
    if (end > first) {
      const unsigned lead = first_digi % Workspace::alignment;
      const Range indices{lead, lead + decoder.digis_of_run(first, end)};
      decoder.decode(first, end, indices, workspace.marks, workspace.stage, [&](unsigned index, const DigiQuad& quad) {
        store_quad(quad.keys, strips - lead, index, indices);
        store_quad(quad.adcs, adcs - lead, index, indices);
      });
    } else {  // a channel with a value for every strip keeps the whole warp busy
      const ChannelPlace raw = place_of_lane(place, first);
      warp::iota(strips, raw.digis(), warp::from_lane(first_strip, first));
      warp::generate(adcs, raw.digis(), [&](unsigned strip) { return read_raw_value(bytes, raw, strip); });
      ++end;
    }
    waiting &= ~warp::lanes_before(end);
  }
}

}  // namespace

Unpacked unpack(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
                FaultTally& faults, const Stream& stream) {
  const RawEventView& bytes = raw.device(stream);
  Located located = locate(bytes, cabling, config, faults.device_view(), stream);
  scan_digis(located.locs, stream);
  const ChannelLocsView from = located.locs.device(stream);
  const auto [events, rows] = from.shape;
  // No packing takes less than a byte for a digi.
  DeviceBlock<DigisView> digis({events, rows, bytes.shape.bytes}, stream);
  if (events == 0) zero(DeviceSpan<std::uint32_t>{DigisView(digis.view()).offsets.data(), 1}, stream);
  launch(decode_kernel, {{divide_up(rows, block_threads), events}, block_threads}, stream, bytes.bytes.data(), from,
         digis.view());
  return {std::move(located), {std::move(digis), cabling}};
}

KernelAttributes decode_attributes() {
  return query_kernel("decode", reinterpret_cast<const void*>(decode_kernel), block_threads);
}

}  // namespace stripunpack::gpu
