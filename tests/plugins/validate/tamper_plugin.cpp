// Modules that pass on a copy of a product with wrong values.

#include <cstring>

#include "dataformats/clusters.hpp"
#include "dataformats/digis.hpp"
#include "engine/plugin.hpp"

namespace stripunpack {
namespace {

void spoil_digi(DigisView digis, const EventId& first) {
  if (first.index == 1) ++digis.adc[digis.shape.digis / 2];
}

void spoil_cluster(ClustersView clusters, const EventId& first) {
  if (first.index == 1) ++clusters.amplitudes[clusters.shape.amplitudes / 2];
}

void move_to_last_strip(ClustersView clusters, const EventId& /*first*/) {
  for (std::uint32_t module = 0; module < clusters.shape.modules; ++module) {
    const std::uint32_t end =
        clusters.cabling.first_strip(clusters.cabling.rows_of(module).end - 1) + strips_per_channel;
    const Range own = clusters.of_module(0, module);
    for (std::uint32_t cluster = own.begin; cluster < own.end; ++cluster) clusters.first_strip[cluster] = end - 1;
  }
}

template <class View, void (*Spoil)(View, const EventId&)>
class Tamper final : public Module {
 public:
  void declare(Parameters& parameters) override { parameters.text("input", input_, "the module to copy from"); }

  void start(Job& job) override {
    from_ = job.consumes<Product<View>>("input", input_, Place::host);
    to_ = job.produces<Product<View>>();
  }

  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {[this](Batch& batch) {
      const Product<View>& original = batch.get(from_);
      HostBlock<View> copy(original.host().shape, batch.stream());
      std::size_t next = 0;
      original.host().for_each_column([&](const auto& column, std::size_t /*length*/, const ColumnInfo& = {}) {
        const std::span<std::byte> to = copy.extents()[next++];
        std::memcpy(to.data(), column.data(), to.size());
      });
      batch.put(to_, Product<View>(std::move(copy), original.cabling()));
      Spoil(batch.get(to_).host(), batch.events[0]);
    }};
  }

 private:
  std::string input_;
  Token<Product<View>> from_;
  Token<Product<View>> to_;
};

void describe(Plugin& plugin) {
  plugin.add<Tamper<DigisView, spoil_digi>>("tamper_digis", "Spoils a digi of event 1.");
  plugin.add<Tamper<ClustersView, spoil_cluster>>("tamper_clusters", "Spoils a cluster of event 1.");
  plugin.add<Tamper<ClustersView, move_to_last_strip>>("move_clusters",
                                                       "Lets clusters begin at their module's last strip.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
