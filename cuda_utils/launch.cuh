#pragma once

#include <cstddef>

#include "cuda_utils/check.hpp"
#include "cuda_utils/stream.hpp"

namespace stripunpack {

struct Grid {
  dim3 blocks;
  unsigned block_threads;
  std::size_t shared_bytes = 0;  ///< dynamic, per block
};

/// Queues `kernel` and checks that it was accepted. An empty grid is no error, and runs nothing.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, const Stream& stream, const Arguments&... arguments) {
  if (grid.blocks.x == 0 || grid.blocks.y == 0) return;
  kernel<<<grid.blocks, grid.block_threads, grid.shared_bytes, stream.handle()>>>(arguments...);
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace stripunpack
