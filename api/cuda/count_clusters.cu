#include "api/cuda/count_clusters.hpp"
#include "cuda_utils/launch.cuh"

namespace stripunpack::gpu {
namespace {

constexpr unsigned block_threads = 32;

__global__ void count_clusters_kernel(const std::uint32_t* module_offsets, std::uint32_t modules, std::uint32_t events,
                                      std::uint32_t* counts) {
  const std::uint32_t event = (blockIdx.x * block_threads) + threadIdx.x;
  if (event < events) counts[event] = module_offsets[(event + 1) * modules] - module_offsets[event * modules];
}

}  // namespace

void count_clusters(const ClustersView& clusters, std::uint32_t* counts, const Stream& stream) {
  launch(count_clusters_kernel, {divide_up(clusters.shape.events, block_threads), block_threads}, stream,
         clusters.module_offsets.data(), clusters.shape.modules, clusters.shape.events, counts);
}

}  // namespace stripunpack::gpu
