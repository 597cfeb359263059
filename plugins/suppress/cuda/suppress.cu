// A warp for each row. The kernel runs twice, to count and then to write, because the output has no gaps.

#include "cuda_utils/device_scan.cuh"
#include "cuda_utils/launch.cuh"
#include "plugins/suppress/cuda/warp_suppression.cuh"

namespace stripunpack::gpu {
namespace {

constexpr unsigned warps_per_block = 4;
constexpr unsigned block_threads = warps_per_block * warp::size;

/// It counts into `counts`, or writes `to` if that is null.
__global__ void __launch_bounds__(block_threads)
    suppress_kernel(const DigisView from, const Suppression with, std::uint32_t* counts, DigisView to) {
  const std::uint32_t row = (blockIdx.x * warps_per_block) + warp::index_in_block();
  if (row >= from.shape.rows) return;
  const std::uint32_t index = (blockIdx.y * from.shape.rows) + row;
  unsigned kept = 0;
  if (from.kind[index] != ChannelKind::zero_suppressed) {
    const auto read = [&](unsigned strip) { return from.adc[from.offsets[index] + strip]; };
    kept = suppress_channel(with, row, from.kind[index], read, [&](unsigned i, unsigned strip, unsigned adc) {
      if (counts != nullptr) return;
      to.strip[to.offsets[index] + i] = from.cabling.first_strip(row) + strip;
      to.adc[to.offsets[index] + i] = adc;
    });
  }
  if (warp::lane() != 0) return;
  to.kind[index] = ChannelKind::zero_suppressed;
  to.packing[index] = fed::Packing::bits8;
  if (counts != nullptr) counts[index] = kept;
}

struct CountOfRow {
  const std::uint32_t* counts;
  __device__ std::uint32_t operator()(std::uint32_t row) const { return counts[row]; }
};

}  // namespace

Digis suppress(Digis& raw_digis, const Conditions& conditions, const SuppressConfig& config, Alarm& no_pedestals,
               const Stream& stream) {
  const Suppression suppression{config, conditions.device(), no_pedestals.for_kernel()};
  const DigisView from = raw_digis.device(stream);
  DeviceBlock<DigisView> to(from.shape, stream);
  const auto counts = make_device_unique<std::uint32_t[]>(from.kind.size(), stream);
  const Grid grid{{divide_up(from.shape.rows, warps_per_block), from.shape.events}, block_threads};
  launch(suppress_kernel, grid, stream, from, suppression, counts.get(), to.view());
  scan_offsets(CountOfRow{counts.get()}, to.view().offsets, stream);
  launch(suppress_kernel, grid, stream, from, suppression, nullptr, to.view());
  return {std::move(to), raw_digis.cabling()};
}

KernelAttributes suppress_attributes() {
  return query_kernel("suppress", reinterpret_cast<const void*>(suppress_kernel), block_threads);
}

}  // namespace stripunpack::gpu
