#include "pipeline/plugin.hpp"
#include "plugins/cluster/clusterizer.hpp"
#include "plugins/cluster/cuda/steps.hpp"
#include "plugins/cluster/parameters.hpp"
#include "plugins/conditions/conditions_store.hpp"
#include "plugins/unpack/fault_log.hpp"

namespace stripunpack {
namespace {

class ClusterProducer final : public Producer {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "what delivers raw events (the trigger's chain) or digis (the offline chain)");
    declare_backend(parameters, asked_backend_, "another back end for this module than the job's");
    declare_clustering(parameters, config_);
    parameters.flag("medians", config_.reading.medians, "also give the common-mode medians; needs raw events as input");
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    clusters_ = job.produces<Clusters>();
    if (job.offers<Digis>(input_)) {
      digis_ = job.consumes<Digis>("input", input_, place_of(backend_));
      if (!config_.reading.crc) job.reject("crc", "crc belongs to the module that unpacks the digis");
      if (config_.reading.legacy) job.reject("legacy", "legacy belongs to the module that unpacks the digis");
      if (config_.reading.apve_check)
        job.reject("apve_check", "apve_check belongs to the module that unpacks the digis");
      if (config_.reading.medians) job.reject("medians", "medians belongs to the module that unpacks the digis");
    } else {
      raw_ = job.consumes<RawEvent>("input", input_, place_of(backend_));
      status_ = job.produces<Status>();
      offer_by_products(job);
      if (config_.remove_apv_shots)
        job.reject("remove_apv_shots", "remove_apv_shots needs digis as input (--via-digis)");
    }
    store_ = &ConditionsStore::with_noise(job);
  }

  std::unique_ptr<Module> make_module(const Stream& stream) override {
    return std::make_unique<Instance>(*this, stream);
  }

  void finish(Report& report) override { faults_.report(report); }

 private:
  class Instance final : public Module {
   public:
    Instance(ClusterProducer& shared, const Stream& stream)
        : shared_(shared), clusterizer_(shared.backend_, shared.config_, stream) {
      shared_.faults_.watch(clusterizer_.faults());
    }

    void acquire(Batch& batch) override {
      conditions_ = shared_.store_->for_batch(batch);
      if (shared_.digis_) {
        batch.put(shared_.clusters_, clusterizer_(batch.get(*shared_.digis_), *conditions_));
        return;
      }
      ByProducts found;
      Clustered clustered = clusterizer_(batch.get(shared_.raw_), *conditions_, &found);
      batch.put(shared_.clusters_, std::move(clustered.clusters));
      batch.put(shared_.status_, std::move(clustered.status));
      if (found.locs) batch.put(shared_.locs_, std::move(*found.locs));
      if (found.digis) batch.put(shared_.inner_digis_, std::move(*found.digis));
      if (found.medians) batch.put(shared_.medians_, std::move(*found.medians));
    }

    Next produce(Batch& batch) override {
      clusterizer_.check(*conditions_);
      shared_.faults_.log_new_reasons(clusterizer_.faults(), batch);
      return Next::done;
    }

   private:
    ClusterProducer& shared_;
    Clusterizer clusterizer_;
    std::shared_ptr<const Conditions> conditions_;
  };

  void offer_by_products(Job& job) {
    if (backend_ == Backend::reference) {
      inner_digis_ = job.produces<InnerDigis>();
    } else {
      locs_ = job.produces<ChannelLocs>();
    }
    if (config_.reading.medians) medians_ = job.produces<Medians>();
  }

  std::string input_ = "source";
  std::optional<Backend> asked_backend_;
  ClusterConfig config_;

  Backend backend_{};
  Token<RawEvent> raw_;
  std::optional<Token<Digis>> digis_;
  Token<Clusters> clusters_;
  Token<Status> status_;
  Token<ChannelLocs> locs_;
  Token<InnerDigis> inner_digis_;
  Token<Medians> medians_;
  ConditionsStore* store_ = nullptr;
  FaultLog faults_;
};

void describe(Plugin& plugin) {
  plugin.add<ClusterProducer>("cluster",
                              "The three-threshold clusterizer. Makes Clusters, and from raw events also Status.");
  if constexpr (with_cuda) plugin.kernels = gpu::cluster_attributes;
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
