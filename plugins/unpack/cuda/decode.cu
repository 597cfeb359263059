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
  static constexpr unsigned most_digis = 704;
  static constexpr unsigned most_chunks = 112;
  static_assert(most_digis >= strips_per_channel && most_chunks >= GroupDecoder::most_chunks_of_channel);

  alignas(uint4) std::uint32_t marks[most_digis];
  uint4 stage[most_chunks];
};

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
      clear_marks(workspace.marks, warp::from_lane(decoder.digis_up_to_here(), end - 1) -
                                       warp::from_lane(decoder.digis_before(), first));
      decoder.decode(first, end, workspace.marks, workspace.stage, [&](unsigned i, unsigned strip, unsigned adc) {
        strips[i] = strip;
        adcs[i] = adc;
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

Digis decode(const RawEventView& raw, ChannelLocs& locs, const Stream& stream) {
  const ChannelLocsView from = locs.device(stream);
  const auto [events, rows] = from.shape;
  // No packing takes less than a byte for a digi.
  DeviceBlock<DigisView> digis({events, rows, raw.shape.bytes}, stream);
  if (events == 0) zero(DeviceSpan<std::uint32_t>{DigisView(digis.view()).offsets.data(), 1}, stream);
  launch(decode_kernel, {{divide_up(rows, block_threads), events}, block_threads}, stream, raw.bytes.data(), from,
         digis.view());
  return {std::move(digis), locs.cabling()};
}

KernelAttributes decode_attributes() {
  return query_kernel("decode", reinterpret_cast<const void*>(decode_kernel), block_threads);
}

}  // namespace stripunpack::gpu
