// Modules that pass on a copy of a product with one wrong value.

#include <cstring>

#include "dataformats/clusters.hpp"
#include "dataformats/digis.hpp"
#include "engine/plugin.hpp"

namespace stripunpack {
namespace {

void spoil(DigisView digis) { ++digis.adc[digis.shape.digis / 2]; }
void spoil(ClustersView clusters) { ++clusters.amplitudes[clusters.shape.amplitudes / 2]; }

template <class View>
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
      if (batch.events[0].index == 1) spoil(copy.view());
      batch.put(to_, Product<View>(std::move(copy), original.cabling()));
    }};
  }

 private:
  std::string input_;
  Token<Product<View>> from_;
  Token<Product<View>> to_;
};

void describe(Plugin& plugin) {
  plugin.add<Tamper<DigisView>>("tamper_digis", "Spoils a digi of event 1.");
  plugin.add<Tamper<ClustersView>>("tamper_clusters", "Spoils a cluster of event 1.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
