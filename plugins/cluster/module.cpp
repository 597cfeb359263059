#include "plugins/cluster/module.hpp"

#include "plugins/cluster/clusterizer.hpp"
#include "plugins/cluster/parameters.hpp"
#include "plugins/unpack/reading_module.hpp"

namespace stripunpack {
namespace {

class ClusterModule final : public ReadingModule {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "what delivers raw events (the trigger's chain) or digis (the offline chain)");
    parameters.backend(asked_backend_);
    declare_clustering(parameters, config_);
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    clusters_ = job.produces<Clusters>();
    if (job.offers<Digis>(input_)) {
      digis_ = job.consumes<Digis>("input", input_, place_of(backend_));
      const UnpackConfig& reading = config_.reading;
      for (const auto& [key, is_set] : {std::pair{"crc", !reading.crc},
                                        {"legacy", reading.legacy},
                                        {"apve_check", reading.apve_check},
                                        {"medians", reading.medians}}) {
        if (is_set) job.reject(key, std::string(key) + " belongs to the unpack step, which makes the digis");
      }
    } else {
      start_reading(job, config_.reading);
      if (config_.remove_apv_shots)
        job.reject("remove_apv_shots", "remove_apv_shots needs digis as input (--via-digis, or the unpack step)");
    }
    job.require_noise();
  }

  ModuleInstance make_instance(const Stream& stream) override {
    const auto clusterizer = std::make_shared<Clusterizer>(backend_, config_, stream);
    const auto acquire = [this, clusterizer](Batch& batch) {
      if (digis_) return batch.put(clusters_, (*clusterizer)(batch.get(*digis_), batch.calibrated()));
      Clustered clustered = (*clusterizer)(raw(batch), batch.calibrated());
      batch.put(clusters_, std::move(clustered.clusters));
      put(batch, std::move(clustered));
    };
    return {acquire, [clusterizer, log_faults = watch(clusterizer->faults())](Batch& batch) {
              log_faults(batch);
              clusterizer->check(batch.calibrated());
            }};
  }

 private:
  ClusterConfig config_;
  std::optional<Token<Digis>> digis_;
  Token<Clusters> clusters_;
};

}  // namespace

void describe_cluster(Plugin& plugin) {
  plugin.add<ClusterModule>(
      "cluster",
      "The three-threshold clusterizer. Makes Clusters, and from raw events also Status and, on request, Medians.");
  if constexpr (with_cuda) plugin.kernels = gpu::cluster_attributes;
}

}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe_cluster)
