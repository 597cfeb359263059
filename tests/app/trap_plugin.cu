// A module whose kernel fails in mid-run. That ruins CUDA for the rest of the process.

#include "cuda_utils/launch.cuh"
#include "engine/plugin.hpp"

namespace stripunpack {
namespace {

__global__ void trap() { __trap(); }

class Trap final : public Module {
 public:
  void start(Job& /*job*/) override {}
  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {[](const Batch& batch) {
      if (batch.events[0].index >= 200) launch(trap, {1, 1}, batch.stream());
    }};
  }
};

void describe(Plugin& plugin) { plugin.add<Trap>("trap", "Fails on the GPU from event 200 on."); }

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
