// A thread for each cluster, and on the way back for each module.

#include "cuda_utils/device_scan.cuh"
#include "cuda_utils/launch.cuh"
#include "plugins/approximate/approximation.hpp"
#include "plugins/approximate/rules.hpp"

namespace stripunpack::gpu {
namespace {

constexpr unsigned block_threads = 256;
/// The host has only a wide bound of the clusters, so the threads take turns. These fill a large GPU twice.
constexpr unsigned most_blocks = 2048;

/// A warp waits for its widest cluster, so there is one short loop for all measures.
__device__ __forceinline__ approximation::Measures measure(const ClustersView& clusters, std::uint32_t cluster) {
  constexpr std::uint32_t per_turn = 4;
  const Range range = clusters.amplitudes_of(cluster);
  const std::uint8_t* amplitudes = clusters.amplitudes.data() + range.begin;
  std::uint32_t charge = 0;
  std::uint32_t moment = 0;
  std::uint32_t before[2]{};
  std::uint32_t common_bits = 0;  // the most that three amplitudes in a row share; 254 and 255 differ only in one
#pragma unroll 1
  for (std::uint32_t first = 0; first < range.size(); first += per_turn, amplitudes += per_turn) {
    for (std::uint32_t i = 0; i < per_turn; ++i) {
      const std::uint32_t amplitude = i < range.size() - first ? amplitudes[i] : 0;
      charge += amplitude;
      moment += amplitude * (first + i);
      common_bits = max(common_bits, amplitude & before[0] & before[1]);
      before[i % 2] = amplitude;
    }
  }
  return {charge, clusters.barycenter(cluster, moment, charge), common_bits >= approximation::saturated_amplitude};
}

__global__ void __launch_bounds__(block_threads)
    approximate_kernel(const ClustersView from, ApproximateClustersView to) {
  const std::uint32_t thread = (blockIdx.x * block_threads) + threadIdx.x;
  const std::uint32_t threads = gridDim.x * block_threads;
  for (std::uint32_t i = thread; i < to.module_offsets.size(); i += threads)
    to.module_offsets[i] = from.module_offsets[i];
  for (std::uint32_t cluster = thread; cluster < from.counts[0]; cluster += threads)
    approximation::approximate(from, cluster, measure(from, cluster), to);
}

struct RebuiltInModule {
  const std::uint32_t* offsets;
  const std::uint8_t* widths;

  __device__ std::uint32_t operator()(std::uint32_t index) const {
    std::uint32_t count = 0;
#pragma unroll 1
    for (std::uint32_t i = offsets[index]; i < offsets[index + 1]; ++i) count += widths[i] != 0 ? 1 : 0;
    return count;
  }
};

__global__ void __launch_bounds__(block_threads)
    rebuild_kernel(const ApproximateClustersView from, RebuiltClustersView to) {
  const std::uint32_t index = (blockIdx.x * block_threads) + threadIdx.x;
  if (index + 1 < to.module_offsets.size()) approximation::rebuild_module(from, index, to.module_offsets[index], to);
}

}  // namespace

ApproximateClusters approximate(Clusters& clusters, const Stream& stream) {
  const ClustersView from = clusters.device(stream);
  DeviceBlock<ApproximateClustersView> to({from.shape.events, from.shape.modules, from.shape.clusters}, stream);
  const std::uint32_t threads = std::max(from.shape.clusters, from.module_offsets.size());
  launch(approximate_kernel, {std::min(divide_up(threads, block_threads), most_blocks), block_threads}, stream, from,
         to.view());
  return {std::move(to), clusters.cabling()};
}

RebuiltClusters rebuild(ApproximateClusters& clusters, const Stream& stream) {
  const ApproximateClustersView from = clusters.device(stream);
  DeviceBlock<RebuiltClustersView> to(from.shape, stream);
  scan_offsets(RebuiltInModule{from.module_offsets.data(), from.width.data()}, to.view().module_offsets, stream);
  launch(rebuild_kernel, {divide_up(from.module_offsets.size(), block_threads), block_threads}, stream, from,
         to.view());
  return {std::move(to), clusters.cabling()};
}

std::vector<KernelAttributes> approximate_attributes() {
  return {query_kernel("approximate", reinterpret_cast<const void*>(approximate_kernel), block_threads),
          query_kernel("rebuild", reinterpret_cast<const void*>(rebuild_kernel), block_threads)};
}

}  // namespace stripunpack::gpu
