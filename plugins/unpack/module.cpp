#include "plugins/unpack/module.hpp"

#include "plugins/unpack/cuda/steps.hpp"
#include "plugins/unpack/parameters.hpp"
#include "plugins/unpack/reading_module.hpp"
#include "plugins/unpack/unpacker.hpp"

namespace stripunpack {
namespace {

class UnpackModule final : public ReadingModule {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "what delivers the raw events");
    parameters.backend(asked_backend_);
    declare_unpacking(parameters, config_);
    parameters.flag("cabling", uses_cabling_,
                    "follow the cabling, if the pipeline has conditions; else give all inputs in FED order");
  }

  void start(Job& job) override {
    engine_ = &job.state().engine;
    backend_ = job.backend(asked_backend_);
    digis_ = job.produces<Digis>();
    start_reading(job, config_, uses_cabling_);
  }

  ModuleInstance make_instance(const Stream& stream) override {
    const auto unpacker = std::make_shared<Unpacker>(backend_, config_, stream);
    const auto acquire = [this, unpacker](Batch& batch) {
      const bool is_cabled = uses_cabling_ && batch.conditions;
      Unpacked unpacked = (*unpacker)(raw(batch), is_cabled ? batch.conditions->cabling() : engine_->fed_order());
      batch.put(digis_, std::move(unpacked.digis));
      put(batch, std::move(unpacked));
    };
    return {acquire, watch({unpacker, &unpacker->faults()})};
  }

 private:
  UnpackConfig config_;
  bool uses_cabling_ = true;
  Engine* engine_ = nullptr;
  Token<Digis> digis_;
};

}  // namespace

void describe_unpack(Plugin& plugin) {
  plugin.add<UnpackModule>("unpack", "Checks and decodes FED buffers. Makes Digis, Status and, on request, Medians.");
  if constexpr (with_cuda)
    plugin.kernels = [] { return std::vector{gpu::locate_attributes(), gpu::decode_attributes()}; };
}

}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe_unpack)
