#pragma once

#include <cstddef>
#include <string>

namespace stripunpack {

/// What a kernel takes of the current device.
struct KernelAttributes {
  std::string name;
  int block_threads;
  int registers;             ///< per thread
  std::size_t shared_bytes;  ///< per block
  std::size_t constant_bytes;
  std::size_t local_bytes;  ///< per thread
  double occupancy;         ///< the share of a multiprocessor's threads that can be resident
};

/// `kernel` is the address of a `__global__` function.
KernelAttributes query_kernel(std::string name, const void* kernel, int block_threads,
                              std::size_t dynamic_shared_bytes = 0);

}  // namespace stripunpack
