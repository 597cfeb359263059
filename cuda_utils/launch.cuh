#pragma once

#include <cstddef>

#include "cuda_utils/check.hpp"
#include "cuda_utils/kernel_launch.hpp"
#include "cuda_utils/stream.hpp"

namespace stripunpack {

struct Grid {
  dim3 blocks;
  unsigned block_threads;
  std::size_t shared_bytes = 0;  ///< dynamic, per block
};

/// Queues `kernel`. An empty grid is no error, and runs nothing.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, const Stream& stream, const Arguments&... arguments) {
  static_assert(sizeof...(Parameters) <= KernelLaunch::most_arguments &&
                (0 + ... + (sizeof(Parameters) + 15)) <= KernelLaunch::most_bytes);
  if (grid.blocks.x == 0 || grid.blocks.y == 0) return;
  KernelLaunch call{reinterpret_cast<const void*>(kernel),
                    {grid.blocks.x, grid.blocks.y},
                    grid.block_threads,
                    static_cast<unsigned>(grid.shared_bytes)};
  (call.add<Parameters>(arguments), ...);
  stream.timeline()->launch(call);
}

}  // namespace stripunpack
