// A third-party module. For each event and subdetector it prints `event subdetector clusters charge`, counting the
// clusters above a charge. With a GPU its own kernel counts, and the clusters never leave the device.

#include <iostream>
#include <memory>

#include "clusterizer.hpp"
#include "count.hpp"

namespace {

void count_on_host(const api::Result& input, unsigned least_charge, Tally* tallies) {
  std::uninitialized_value_construct_n(tallies, input.events() * subdetectors);
  for (std::size_t event = 0; event < input.events(); ++event) {
    const api::Clusters clusters = input.clusters(api::Memory::host, event);
    for (std::uint32_t module = 0; module < clusters.layout.modules; ++module) {
      const Tally found = count_module(clusters, module, least_charge);
      Tally& sum = tallies[(event * subdetectors) + subdetector_of(clusters.layout.detid(module))];
      sum = {sum.clusters + found.clusters, sum.charge + found.charge};
    }
  }
}

class HeavyClusters final : public api::Module {
 public:
  void declare(api::Parameters& parameters) override {
    parameters.integer("least_charge", least_charge_, 0, 1'000'000, "the charge from which a cluster is heavy");
  }

#ifdef HEAVY_WITH_CUDA
  bool has_kernels() const override { return true; }
#endif

  Produce acquire(api::Batch& batch) override {
    const std::size_t count = batch.events().size() * subdetectors;
    auto* tallies = static_cast<Tally*>(batch.allocate(api::Memory::host, count * sizeof(Tally)));
    if (batch.memory() == api::Memory::host) count_on_host(batch.input(), least_charge_, tallies);
#ifdef HEAVY_WITH_CUDA
    if (batch.memory() == api::Memory::device) count_on_gpu(batch, least_charge_, tallies);
#endif
    return [this, &batch, tallies, count] {
      counts_[batch.memory() == api::Memory::device ? "events on the GPU" : "events on the CPU"] +=
          batch.events().size();
      for (std::size_t i = 0; i < count; ++i) {
        if (tallies[i].clusters == 0) continue;
        std::cout << batch.events()[i / subdetectors].index << ' ' << i % subdetectors << ' ' << tallies[i].clusters
                  << ' ' << tallies[i].charge << '\n';
        counts_["heavy clusters"] += tallies[i].clusters;
      }
    };
  }

  Counts finish(bool /*job_has_failed*/) override { return counts_; }

 private:
  int least_charge_ = 500;
  Counts counts_;
};

void describe(stripunpack::Plugin& plugin) {
  api::add_module(plugin, "heavy_clusters", "Counts the clusters above a charge.",
                  [] { return std::make_unique<HeavyClusters>(); });
  api::add_module(plugin, "simple_clusters", "Makes Clusters of the runs of strips above a threshold.",
                  make_simple_clusterizer);
}

}  // namespace

STRIPUNPACK_PLUGIN(describe)
