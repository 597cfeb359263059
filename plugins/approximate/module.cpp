#include "plugins/approximate/module.hpp"

#include "plugins/approximate/approximation.hpp"

namespace stripunpack {
namespace {

template <class From, class To, To (*Convert)(Backend, From&, const Stream&)>
class ConvertingModule final : public Module {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, std::string("the module that makes the ") + From::name);
    parameters.backend(asked_backend_);
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    from_ = job.consumes<From>("input", input_, place_of(backend_));
    to_ = job.produces<To>();
  }

  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {[this](Batch& batch) { batch.put(to_, Convert(backend_, batch.get(from_), batch.stream())); }};
  }

 private:
  std::string input_;
  std::optional<Backend> asked_backend_;

  Backend backend_{};
  Token<From> from_;
  Token<To> to_;
};

}  // namespace

void describe_approximate(Plugin& plugin) {
  plugin.add<ConvertingModule<Clusters, ApproximateClusters, approximate>>(
      "approximate",
      "Keeps of each cluster what RAW' stores, without the two filter flags. Makes ApproximateClusters.");
  plugin.add<ConvertingModule<ApproximateClusters, RebuiltClusters, rebuild>>(
      "rebuild", "Makes of approximate clusters those that offline reconstruction sees. Makes RebuiltClusters.");
  if constexpr (with_cuda) plugin.kernels = gpu::approximate_attributes;
}

}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe_approximate)
