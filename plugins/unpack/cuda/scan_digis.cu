#include "cuda_utils/device_scan.cuh"
#include "plugins/unpack/cuda/steps.hpp"

namespace stripunpack::gpu {
namespace {

struct DigisOfRow {
  const ChannelPlace* places;
  __device__ std::uint32_t operator()(std::uint32_t row) const { return places[row].digis(); }
};

}  // namespace

void scan_digis(ChannelLocs& locs, const Stream& stream) {
  const ChannelLocsView view = locs.device(stream);
  scan_offsets(DigisOfRow{view.places.data()}, view.digi_offsets, stream);
}

}  // namespace stripunpack::gpu
