// A module whose kernel fails in mid-run. That ruins CUDA for the rest of the process.

#include "cuda_utils/launch.cuh"
#include "pipeline/plugin.hpp"

namespace stripunpack {
namespace {

__global__ void trap() { __trap(); }

class Trap final : public Producer {
 public:
  void start(Job& /*job*/) override {}
  std::unique_ptr<Module> make_module(const Stream& /*stream*/) override { return std::make_unique<Instance>(); }

 private:
  struct Instance final : Module {
    void acquire(Batch& batch) override {
      if (batch.events[0].index >= 200) launch(trap, {1, 1}, batch.stream());
    }
  };
};

void describe(Plugin& plugin) { plugin.add<Trap>("trap", "Fails on the GPU from event 200 on."); }

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
