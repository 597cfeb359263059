#include "count.hpp"

namespace {

/// A thread for each module.
__global__ void count_kernel(api::Clusters clusters, unsigned least_charge, Tally* tallies) {
  const unsigned module = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (module >= clusters.layout.modules) return;
  const Tally found = count_module(clusters, module, least_charge);
  Tally& sum = tallies[subdetector_of(clusters.layout.detid(module))];
  atomicAdd(&sum.clusters, found.clusters);
  atomicAdd(&sum.charge, found.charge);
}

void check(cudaError_t result) {
  if (result != cudaSuccess) throw stripunpack::DeviceError(cudaGetErrorString(result));
}

}  // namespace

void count_on_gpu(api::Batch& batch, unsigned least_charge, Tally* tallies) {
  constexpr unsigned threads = 128;
  const api::Result& input = batch.input();
  const std::size_t bytes = input.events() * subdetectors * sizeof(Tally);
  auto* on_device = static_cast<Tally*>(batch.allocate(api::Memory::device, bytes));
  check(cudaMemsetAsync(on_device, 0, bytes, input.stream()));
  for (std::size_t event = 0; event < input.events(); ++event) {
    const api::Clusters clusters = input.clusters(api::Memory::device, event);
    const unsigned blocks = (clusters.layout.modules + threads - 1) / threads;
    count_kernel<<<blocks, threads, 0, input.stream()>>>(clusters, least_charge, on_device + (event * subdetectors));
    check(cudaGetLastError());
  }
  check(cudaMemcpyAsync(tallies, on_device, bytes, cudaMemcpyDeviceToHost, input.stream()));
}
