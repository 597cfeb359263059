#include "pipeline/plugin.hpp"
#include "plugins/conditions/conditions_store.hpp"
#include "plugins/suppress/cuda/suppression.hpp"
#include "plugins/suppress/parameters.hpp"
#include "plugins/suppress/suppressor.hpp"

namespace stripunpack {
namespace {

class Suppress final : public Producer {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module that makes the digis");
    declare_backend(parameters, asked_backend_, "another back end for this module than the job's");
    declare_suppression(parameters, config_);
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    from_ = job.consumes<Digis>("input", input_, place_of(backend_));
    to_ = job.produces<Digis>();
    store_ = &ConditionsStore::with_noise(job);
  }

  std::unique_ptr<Module> make_module(const Stream& stream) override {
    return std::make_unique<Instance>(*this, stream);
  }

 private:
  class Instance final : public Module {
   public:
    Instance(const Suppress& shared, const Stream& stream)
        : shared_(shared), suppressor_(shared.backend_, shared.config_, stream) {}

    void acquire(Batch& batch) override {
      conditions_ = shared_.store_->for_batch(batch);
      batch.put(shared_.to_, suppressor_(batch.get(shared_.from_), *conditions_));
    }

    Next produce(Batch& /*batch*/) override {
      suppressor_.check(*conditions_);
      return Next::done;
    }

   private:
    const Suppress& shared_;
    Suppressor suppressor_;
    std::shared_ptr<const Conditions> conditions_;
  };

  std::string input_;
  std::optional<Backend> asked_backend_;
  SuppressConfig config_;

  Backend backend_{};
  Token<Digis> from_;
  Token<Digis> to_;
  ConditionsStore* store_ = nullptr;
};

void describe(Plugin& plugin) {
  plugin.add<Suppress>("suppress",
                       "Zero-suppresses raw channels as `cluster` does, and leaves other channels out. Makes Digis.");
  if constexpr (with_cuda) plugin.kernels = [] { return std::vector{gpu::suppress_attributes()}; };
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
