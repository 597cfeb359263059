#include "pipeline/plugin.hpp"
#include "plugins/conditions/conditions_store.hpp"
#include "plugins/unpack/cuda/steps.hpp"
#include "plugins/unpack/fault_log.hpp"
#include "plugins/unpack/parameters.hpp"
#include "plugins/unpack/unpacker.hpp"

namespace stripunpack {
namespace {

class Unpack final : public Producer {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "what delivers the raw events");
    declare_backend(parameters, asked_backend_, "another back end for this module than the job's");
    declare_unpacking(parameters, config_);
    parameters.flag("medians", config_.medians, "also give the common-mode medians");
    parameters.flag("cabling", uses_cabling_,
                    "follow the cabling, if the pipeline has conditions; else give all inputs in FED order");
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    raw_ = job.consumes<RawEvent>("input", input_, place_of(backend_));
    digis_ = job.produces<Digis>();
    status_ = job.produces<Status>();
    if (config_.medians) medians_ = job.produces<Medians>();
    if (uses_cabling_) conditions_ = ConditionsStore::of(job);
    if (conditions_ == nullptr) fed_order_ = Cabling::in_fed_order(job.context().make_stream());
  }

  std::unique_ptr<Module> make_module(const Stream& stream) override {
    return std::make_unique<Instance>(*this, stream);
  }

  void finish(Report& report) override { faults_.report(report); }

 private:
  class Instance final : public Module {
   public:
    Instance(Unpack& shared, const Stream& stream)
        : shared_(shared), unpacker_(shared.backend_, shared.config_, stream) {
      shared_.faults_.watch(unpacker_.faults());
    }

    void acquire(Batch& batch) override {
      if (shared_.conditions_ != nullptr) conditions_ = shared_.conditions_->for_batch(batch);
      Unpacked unpacked = unpacker_(batch.get(shared_.raw_), conditions_ ? conditions_->cabling() : shared_.fed_order_);
      batch.put(shared_.digis_, std::move(unpacked.digis));
      batch.put(shared_.status_, std::move(unpacked.status));
      if (unpacked.medians) batch.put(shared_.medians_, std::move(*unpacked.medians));
    }

    Next produce(Batch& batch) override {
      shared_.faults_.log_new_reasons(unpacker_.faults(), batch);
      return Next::done;
    }

   private:
    Unpack& shared_;
    Unpacker unpacker_;
    std::shared_ptr<const Conditions> conditions_;
  };

  std::string input_ = "source";
  std::optional<Backend> asked_backend_;
  UnpackConfig config_;
  bool uses_cabling_ = true;

  Backend backend_{};
  Token<RawEvent> raw_;
  Token<Digis> digis_;
  Token<Status> status_;
  Token<Medians> medians_;
  ConditionsStore* conditions_ = nullptr;
  std::shared_ptr<const Cabling> fed_order_;
  FaultLog faults_;
};

void describe(Plugin& plugin) {
  plugin.add<Unpack>("unpack", "Checks and decodes FED buffers. Makes Digis, Status and, on request, Medians.");
  if constexpr (with_cuda)
    plugin.kernels = [] { return std::vector{gpu::locate_attributes(), gpu::decode_attributes()}; };
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
