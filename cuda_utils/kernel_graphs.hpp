#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <vector>

#include "cuda_utils/kernel_launch.hpp"

namespace stripunpack::gpu {

void launch_now(const KernelLaunch& launch, cudaStream_t stream);

/// Launches a sequence of kernels as a CUDA graph, which takes one call to the driver.
///
/// Each sequence of kernels keeps its graph. A node whose grid or arguments have changed takes one call more. That is
/// rare, because the pools give a stream the same blocks call after call, and a single event's blocks come in few
/// sizes.
class KernelGraphs {
 public:
  void launch(const std::vector<KernelLaunch>& sequence, cudaStream_t stream);

 private:
  struct Graph {
    std::vector<KernelLaunch> sequence;  ///< as `executable` has it now
    std::vector<cudaGraphNode_t> nodes;
    std::shared_ptr<CUgraph_st> definition;  ///< owns the nodes
    std::shared_ptr<CUgraphExec_st> executable;
  };

  static Graph make_graph(const std::vector<KernelLaunch>& sequence);

  std::vector<Graph> graphs_;
};

}  // namespace stripunpack::gpu
