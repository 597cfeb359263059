#include "cuda_utils/kernel_attributes.hpp"

#include "cuda_utils/check.hpp"

namespace stripunpack {

KernelAttributes query_kernel(std::string name, const void* kernel, int block_threads,
                              std::size_t dynamic_shared_bytes) {
  const char* doing = "asking about a kernel";
  cudaFuncAttributes attributes{};
  int blocks = 0;
  int device = 0;
  int most_threads = 0;
  check(cudaFuncGetAttributes(&attributes, kernel), doing);
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_threads, dynamic_shared_bytes), doing);
  check(cudaGetDevice(&device), doing);
  check(cudaDeviceGetAttribute(&most_threads, cudaDevAttrMaxThreadsPerMultiProcessor, device), doing);
  return {.name = std::move(name),
          .block_threads = block_threads,
          .registers = attributes.numRegs,
          .shared_bytes = attributes.sharedSizeBytes + dynamic_shared_bytes,
          .constant_bytes = attributes.constSizeBytes,
          .local_bytes = attributes.localSizeBytes,
          .occupancy = static_cast<double>(blocks) * block_threads / most_threads};
}

}  // namespace stripunpack
