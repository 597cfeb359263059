#include "benchmarks/baseline.hpp"
#include "cuda_utils/launch.cuh"
#include "plugins/unpack/rules/values.hpp"

namespace stripunpack::bench {
namespace {

constexpr unsigned block_threads = 128;

__global__ void decode_kernel(const std::uint8_t* bytes, const ChannelLocsView locs, DigisView digis) {
  const std::uint32_t index = (blockIdx.x * block_threads) + threadIdx.x;
  if (index > locs.places.size()) return;
  const std::uint32_t offset = digis.offsets[index] = locs.digi_offsets[index];
  if (index == locs.places.size()) return;
  const ChannelPlace place = locs.places[index];
  digis.kind[index] = place.kind();
  digis.packing[index] = place.packing();
  decode_serially(bytes, place, locs.cabling.first_strip(index % locs.shape.rows), digis.strip.data() + offset,
                  digis.adc.data() + offset);
}

}  // namespace

Digis decode_by_threads(RawEvent& raw, ChannelLocs& locs, const Stream& stream) {
  const ChannelLocsView on_host = locs.host();
  DeviceBlock<DigisView> digis({on_host.shape.events, on_host.shape.rows, on_host.digi_offsets[on_host.places.size()]},
                               stream);
  launch(decode_kernel, {divide_up(on_host.digi_offsets.size(), block_threads), block_threads}, stream,
         raw.device(stream).bytes.data(), locs.device(stream), digis.view());
  return {std::move(digis), locs.cabling()};
}

}  // namespace stripunpack::bench
