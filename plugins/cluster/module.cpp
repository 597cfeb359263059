#include "plugins/cluster/module.hpp"

#include "plugins/cluster/clusterizer.hpp"
#include "plugins/suppress/module.hpp"
#include "plugins/suppress/parameters.hpp"
#include "plugins/unpack/parameters.hpp"
#include "plugins/unpack/reading_module.hpp"

namespace stripunpack {
namespace {

class ClusterModule final : public ReadingModule {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "what delivers raw events (the trigger's chain) or digis (the offline chain)");
    parameters.backend(asked_backend_);
    constexpr float most_threshold = 100000;
    parameters.choice("preset", 0, {"offline", "hlt"}, "sets the next eight; hlt has a max_size of 16",
                      [this](std::size_t index) {
                        config_.max_size = index == 0 ? ClusterConfig::offline_max_size : ClusterConfig::hlt_max_size;
                      });
    parameters.real("channel_threshold", config_.channel_threshold, 0, most_threshold,
                    "signal over noise that a strip needs to count");
    parameters.real("seed_threshold", config_.seed_threshold, 0, most_threshold,
                    "signal over noise that one strip of a cluster needs");
    parameters.real("cluster_threshold", config_.cluster_threshold, 0, most_threshold,
                    "signal over noise that a whole cluster needs");
    parameters.integer("max_holes", config_.max_holes, 0, 255, "strips of any kind that a cluster may skip in a row");
    parameters.integer("max_bad", config_.max_bad, 0, 255, "bad strips that a cluster may skip in a row");
    parameters.integer("max_adjacent_bad", config_.max_adjacent_bad, 0, 255,
                       "bad strips that a cluster takes in at each end");
    parameters.integer("max_size", config_.max_size, 0, 65535, "a wider cluster is discarded whole");
    parameters.real("charge_cut", config_.charge_cut, -1, 1e7,
                    "the charge for each centimetre of sensor to exceed; 0 or less for no cut");
    parameters.flag(
        "saturate", config_.saturate,
        "values of the 10-bit, topbot, botbot and premix packings end at 254 or 255; false keeps their low 8 "
        "bits, as CMSSW does");
    parameters.flag(
        "hybrid",
        "true applies the hybrid suppression of heavy-ion runs first; false clusters hybrid data as if they "
        "were zero-suppressed; by default they end the job",
        [this](bool is_hybrid) {
          config_.suppression.hybrid = is_hybrid;
          config_.stops_at_hybrid = false;
        });
    parameters.flag("remove_apv_shots", config_.remove_apv_shots,
                    "take the baseline off APVs with more than 64 digis; needs digis as input");
    declare_suppression(parameters, config_.suppression);
    declare_reading(parameters, config_.reading);
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    clusters_ = job.produces<Clusters>();
    if (job.offers<Digis>(input_)) {
      digis_ = job.consumes<Digis>("input", input_, place_of(backend_));
      if (config_.suppression.hybrid) digi_status_ = start_hybrid_suppression(job, input_, place_of(backend_));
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
      Status* status = digi_status_ ? &batch.get(*digi_status_) : nullptr;
      if (digis_) return batch.put(clusters_, (*clusterizer)(batch.get(*digis_), batch.calibrated(), status));
      Clustered clustered = (*clusterizer)(raw(batch), batch.calibrated());
      batch.put(clusters_, std::move(clustered.clusters));
      put(batch, std::move(clustered));
    };
    return {acquire, [clusterizer, log_faults = watch({clusterizer, &clusterizer->faults()})](Batch& batch) {
              log_faults(batch);
              clusterizer->check(batch.calibrated());
            }};
  }

 private:
  ClusterConfig config_;
  std::optional<Token<Digis>> digis_;
  std::optional<Token<Status>> digi_status_;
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
