#include "cuda_utils/launch.cuh"
#include "pipeline/product_counts.hpp"

namespace stripunpack {
namespace {

__global__ void add_kernel(std::uint64_t* sum, const std::uint32_t* number) { *sum += *number; }

}  // namespace

void add_on_device(std::uint64_t* sum, const std::uint32_t* number, const Stream& stream) {
  launch(add_kernel, {1, 1}, stream, sum, number);
}

}  // namespace stripunpack
