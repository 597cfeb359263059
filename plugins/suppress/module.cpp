#include "plugins/suppress/module.hpp"

#include "plugins/suppress/cuda/suppression.hpp"
#include "plugins/suppress/parameters.hpp"
#include "plugins/suppress/suppressor.hpp"

namespace stripunpack {
namespace {

class SuppressModule final : public Module {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module that makes the digis");
    parameters.backend(asked_backend_);
    declare_suppression(parameters, config_);
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    from_ = job.consumes<Digis>("input", input_, place_of(backend_));
    to_ = job.produces<Digis>();
    job.require_noise();
  }

  ModuleInstance make_instance(const Stream& stream) override {
    const auto suppressor = std::make_shared<Suppressor>(backend_, config_, stream);
    return {[this, suppressor](Batch& batch) { batch.put(to_, (*suppressor)(batch.get(from_), batch.calibrated())); },
            [suppressor](const Batch& batch) { suppressor->check(batch.calibrated()); }};
  }

 private:
  std::string input_;
  std::optional<Backend> asked_backend_;
  SuppressConfig config_;

  Backend backend_{};
  Token<Digis> from_;
  Token<Digis> to_;
};

}  // namespace

void describe_suppress(Plugin& plugin) {
  plugin.add<SuppressModule>(
      "suppress", "Zero-suppresses raw channels as `cluster` does, and leaves other channels out. Makes Digis.");
  if constexpr (with_cuda) plugin.kernels = [] { return std::vector{gpu::suppress_attributes()}; };
}

}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe_suppress)
