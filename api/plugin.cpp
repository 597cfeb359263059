// Makes a module of the public interface a component of the pipeline.

#include "stripunpack/plugin.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/result.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/raw_event.hpp"
#include "engine/plugin.hpp"

namespace stripunpack {
namespace {

class PublicParameters final : public api::Parameters {
 public:
  explicit PublicParameters(stripunpack::Parameters& parameters) : parameters_(parameters) {}

  void flag(const std::string& key, bool& value, const std::string& help) override {
    parameters_.flag(key, value, help);
  }
  void integer(const std::string& key, int& value, int least, int most, const std::string& help) override {
    parameters_.integer(key, value, least, most, help);
  }
  void real(const std::string& key, float& value, float least, float most, const std::string& help) override {
    parameters_.real(key, value, least, most, help);
  }
  void text(const std::string& key, std::string& value, const std::string& help) override {
    parameters_.text(key, value, help);
  }

 private:
  stripunpack::Parameters& parameters_;
};

/// Throws unless clusters that a plugin has made on the host are safe to read.
void check_clusters(const ClustersView& clusters, const std::string& module) {
  const ClustersView::Shape used = clusters.fitted(clusters.counts.data());
  const auto rises = [](const Column<std::uint32_t>& offsets, std::uint32_t rows, std::uint32_t total,
                        std::uint32_t least) {
    const auto is_wrong = [&](std::uint32_t from, std::uint32_t to) {
      return to - from < least || to - from > max_strips_per_module;
    };
    return rows < offsets.size() && offsets[0] == 0 && offsets[rows] == total &&
           std::adjacent_find(offsets.begin(), &offsets[rows] + 1, is_wrong) == &offsets[rows] + 1;
  };
  if (used.amplitudes > clusters.shape.amplitudes ||
      !rises(clusters.module_offsets, used.events * used.modules, used.clusters, 0) ||
      !rises(clusters.amplitude_offsets, used.clusters, used.amplitudes, 1)) {
    throw ConfigError(module + " has put clusters whose offsets do not rise from 0 to their totals, within their room");
  }
}

/// Travels with a batch, as a product, from `acquire` to its turn to be written.
class PublicBatch final : public api::Batch {
 public:
  static constexpr const char* name = "PublicBatch";

  PublicBatch(stripunpack::Batch& batch, Token<RawEvent> raw, api::Result input, Place place)
      : batch_(batch), raw_(raw), events_(batch.events.size()), input_(std::move(input)), place_(place) {
    std::ranges::transform(batch.events, events_.begin(), [](const EventId& id) { return to_api(id); });
  }

  std::span<const api::EventId> events() const override { return events_; }
  const api::Result& input() const override { return input_; }
  api::Memory memory() const override { return memory_of(place_); }

  void* allocate(api::Memory memory, std::size_t bytes) override {
    if (memory == api::Memory::host)
      return host_.emplace_back(make_host_unique<std::byte[]>(bytes, batch_.stream())).get();
    return device_.emplace_back(make_device_unique<std::byte[]>(bytes, batch_.stream())).get();
  }

  api::RawFeds raw(std::size_t event) const override {
    if (event >= events_.size()) throw ConfigError("the raw data are wanted of an event that the batch does not have");
    const RawEventView& view =
        place_ == Place::host ? batch_.get(raw_).host() : batch_.get(raw_).device(batch_.stream());
    return {reinterpret_cast<const std::uint32_t*>(view.fragments.data() + (event * fed_count)), view.bytes.data()};
  }

  api::Calibrations calibrations() const override {
    const Conditions& conditions = batch_.calibrated();
    const CablingView& cabling = place_ == Place::host ? conditions.cabling()->host() : conditions.cabling()->device();
    return {to_api(cabling), cabling.pair.data(), reinterpret_cast<const float*>(conditions.strips(place_)),
            conditions.weights(place_)};
  }

  api::NewClusters put_clusters(std::uint32_t most_clusters, std::uint32_t most_amplitudes) override {
    const ClustersView::Shape room{static_cast<std::uint32_t>(events_.size()),
                                   batch_.calibrated().cabling()->host().shape.modules, most_clusters, most_amplitudes};
    ClustersView view = place_ == Place::host ? host_clusters_.emplace(room, batch_.stream()).view()
                                              : device_clusters_.emplace(room, batch_.stream()).view();
    return {view.counts.data(), view.module_offsets.data(), view.first_strip.data(), view.amplitude_offsets.data(),
            view.amplitudes.data()};
  }

  Clusters take_clusters(const std::string& module) {
    if (device_clusters_) return {std::move(*device_clusters_), batch_.conditions->cabling()};
    if (!host_clusters_) throw ConfigError(module + " says that it makes clusters, and has put none");
    const ClustersView view = host_clusters_->view();
    check_clusters(view, module);
    host_clusters_->shrink(view.fitted(view.counts.data()));
    return {std::move(*host_clusters_), batch_.conditions->cabling()};
  }

  api::Module::Produce produce;

 private:
  stripunpack::Batch& batch_;
  Token<RawEvent> raw_;
  std::vector<api::EventId> events_;
  api::Result input_;
  Place place_;
  std::vector<host_ptr<std::byte[]>> host_;
  std::vector<device_ptr<std::byte[]>> device_;
  std::optional<HostBlock<ClustersView>> host_clusters_;
  std::optional<DeviceBlock<ClustersView>> device_clusters_;
};

/// It acquires on every stream, and produces when the batch is written.
class PublicModule final : public Module {
 public:
  explicit PublicModule(std::unique_ptr<api::Module> module) : module_(std::move(module)) {}

  void declare(Parameters& parameters) override {
    parameters.text("input", producer_, "the module whose products are read, or `source` for none");
    PublicParameters own(parameters);
    module_->declare(own);
  }

  void start(Job& job) override {
    name_ = job.name();
    place_ = module_->has_kernels() && job.context().has_gpu() ? Place::device : Place::host;
    raw_ = job.consumes<RawEvent>("", "source", place_);
    if (producer_ != "source") input_ = job.consumes_all("input", producer_, place_);
    batch_ = job.produces<PublicBatch>();
    if (module_->makes_clusters()) clusters_ = job.produces<Clusters>();
    if (clusters_) job.require_noise();
    module_->start();
  }

  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {[this](Batch& batch) {
      const auto input = std::make_shared<api::Result::State>(batch, input_, place_);
      input->chosen_by = fmt::format("{}.input, which is '{}'", name_, producer_);
      batch.put(batch_, PublicBatch(batch, raw_, api::Result(input), place_));
      PublicBatch& shown = batch.get(batch_);
      batch.stream().timeline()->flush();  // the module queues its work behind our back
      shown.produce = module_->acquire(shown);
      if (clusters_) batch.put(*clusters_, shown.take_clusters(name_));
    }};
  }

  void write(Batch& batch) override {
    if (const auto& produce = batch.get(batch_).produce) produce();
  }

  void finish(Report& report) override {
    for (const auto& [what, count] : module_->finish(report.job_has_failed)) report.add(what, count);
  }

 private:
  std::unique_ptr<api::Module> module_;
  std::string producer_;
  std::string name_;
  Place place_{};
  Token<RawEvent> raw_;
  std::vector<ProductEntry> input_;
  Token<PublicBatch> batch_;
  std::optional<Token<Clusters>> clusters_;
};

}  // namespace

void api::add_module(Plugin& plugin, const std::string& type, const std::string& help,
                     const std::function<std::unique_ptr<Module>()>& make) {
  plugin.types.push_back({type, help, [make] { return std::make_unique<PublicModule>(make()); }});
}

}  // namespace stripunpack
