#include "cuda_utils/kernel_graphs.hpp"

#include <algorithm>

#include "cuda_utils/check.hpp"

namespace stripunpack::gpu {
namespace {

/// A launch as CUDA takes it: with the address of each argument, which it only reads.
struct Described {
  explicit Described(const KernelLaunch& launch)
      : node{const_cast<void*>(launch.kernel),
             {launch.blocks[0], launch.blocks[1]},
             launch.block_threads,
             launch.shared_bytes,
             addresses.data()} {
    for (unsigned i = 0; i < launch.arguments; ++i)
      addresses[i] = const_cast<std::byte*>(&launch.bytes[launch.offsets[i]]);
  }
  Described(const Described&) = delete;

  std::array<void*, KernelLaunch::most_arguments> addresses{};
  cudaKernelNodeParams node;
};

}  // namespace

void launch_now(const KernelLaunch& launch, cudaStream_t stream) {
  const Described described(launch);
  const cudaKernelNodeParams& node = described.node;
  check(cudaLaunchKernel(node.func, node.gridDim, node.blockDim, node.kernelParams, node.sharedMemBytes, stream),
        "launching a kernel");
}

KernelGraphs::Graph KernelGraphs::make_graph(const std::vector<KernelLaunch>& sequence) {
  constexpr const char* doing = "making a graph";
  cudaGraph_t definition = nullptr;
  check(cudaGraphCreate(&definition, 0), doing);
  Graph graph{sequence, {}, {definition, [](cudaGraph_t held) { check_later(cudaGraphDestroy(held)); }}};
  for (const KernelLaunch& launch : sequence) {
    const Described described(launch);
    const cudaGraphNode_t* before = graph.nodes.empty() ? nullptr : &graph.nodes.back();
    cudaGraphNode_t node = nullptr;
    check(cudaGraphAddKernelNode(&node, definition, before, before == nullptr ? 0 : 1, &described.node), doing);
    graph.nodes.push_back(node);
  }
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, definition), doing);
  graph.executable = {executable, [](cudaGraphExec_t held) { check_later(cudaGraphExecDestroy(held)); }};
  return graph;
}

void KernelGraphs::launch(const std::vector<KernelLaunch>& sequence, cudaStream_t stream) {
  auto graph = std::ranges::find_if(graphs_, [&](const Graph& known) {
    return std::ranges::equal(known.sequence, sequence, {}, &KernelLaunch::kernel, &KernelLaunch::kernel);
  });
  if (graph == graphs_.end()) graph = graphs_.insert(graphs_.end(), make_graph(sequence));
  for (std::size_t i = 0; i < sequence.size(); ++i) {
    if (graph->sequence[i] == sequence[i]) continue;
    const Described described(sequence[i]);
    check(cudaGraphExecKernelNodeSetParams(graph->executable.get(), graph->nodes[i], &described.node),
          "updating a graph");
    graph->sequence[i] = sequence[i];
  }
  check(cudaGraphLaunch(graph->executable.get(), stream), "launching a graph");
}

}  // namespace stripunpack::gpu
