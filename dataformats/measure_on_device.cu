#include <algorithm>

#include "cuda_utils/launch.cuh"
#include "dataformats/measure_on_device.hpp"
#include "dataformats/signal_to_noise.hpp"

namespace stripunpack {
namespace {

constexpr unsigned block_threads = 256;
/// The host knows only a bound on the clusters, so a grid that fills the GPU strides over them.
constexpr unsigned most_blocks = 1024;

/// The last module, counted through all events, that begins at or before `cluster`.
__device__ __forceinline__ std::uint32_t module_of(const ClustersView& clusters, std::uint32_t cluster) {
  Range modules{0, clusters.module_offsets.size() - 1};
  while (modules.size() > 1) {
    const std::uint32_t middle = modules.begin + (modules.size() / 2);
    (clusters.module_offsets[middle] <= cluster ? modules.begin : modules.end) = middle;
  }
  return modules.begin;
}

__global__ void __launch_bounds__(block_threads) measure_kernel(const ClustersView clusters, const MeasuredColumns to,
                                                                const StripNoise* strips, const float* weights) {
  const Range all{clusters.module_offsets[0], clusters.module_offsets[clusters.module_offsets.size() - 1]};
  const std::uint32_t count = min(all.size(), to.capacity);
  for (std::uint32_t i = (blockIdx.x * block_threads) + threadIdx.x; i < count; i += gridDim.x * block_threads) {
    const std::uint32_t cluster = all.begin + i;
    if (to.size != nullptr) to.size[i] = clusters.amplitudes_of(cluster).size();
    if (to.charge != nullptr) to.charge[i] = clusters.charge(cluster);
    if (to.barycenter != nullptr) to.barycenter[i] = clusters.barycenter(cluster);
    if (to.detid == nullptr && to.signal_to_noise == nullptr) continue;
    const CablingView& cabling = clusters.cabling;
    const std::uint32_t module = module_of(clusters, cluster) % clusters.shape.modules;
    if (to.detid != nullptr) to.detid[i] = cabling.module_detid(module);
    if (to.signal_to_noise != nullptr)
      to.signal_to_noise[i] =
          signal_of(clusters, cluster, cabling, cabling.rows_of(module), strips, weights).over_noise;
  }
}

}  // namespace

void measure_on_device(const ClustersView& clusters, const MeasuredColumns& to, const Conditions* conditions,
                       const Stream& stream) {
  const DeviceCalibrations noise = to.signal_to_noise == nullptr ? DeviceCalibrations{} : conditions->device();
  const unsigned blocks = divide_up(std::min(to.capacity, clusters.shape.clusters), block_threads);
  launch(measure_kernel, {std::min(blocks, most_blocks), block_threads}, stream, clusters, to, noise.strips,
         noise.weights);
}

}  // namespace stripunpack
