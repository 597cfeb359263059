#include "api/result.hpp"

#include <fmt/core.h>

#include "api/cuda/count_clusters.hpp"
#include "cuda_utils/device_scope.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/measure_on_device.hpp"
#include "dataformats/status.hpp"

namespace stripunpack::api {
namespace {

DescribedProduct* find(const Result::State& state, std::string_view name) {
  const auto found = std::ranges::find_if(state.products, [&](const auto& product) { return product.first == name; });
  return found == state.products.end() ? nullptr : found->second.get();
}

AnyView view_of(const Result::State& state, std::string_view name, Memory memory, std::size_t event) {
  DescribedProduct* product = find(state, name);
  if (product == nullptr) {
    throw ConfigError(
        fmt::format("this result has no {}{}{}", name, state.chosen_by.empty() ? "" : "; change ", state.chosen_by));
  }
  if (event >= state.events)
    throw ConfigError(fmt::format("event {} is wanted of a result that has {}", event, state.events));
  if (memory == Memory::host ? !state.is_on_host : !state.is_on_device) {
    throw ConfigError(memory == Memory::host
                          ? "this result is not on the host; ask for copy_to_host, and wait for the callback"
                          : "this result is not on the device");
  }
  return product->view(memory == Memory::host ? Place::host : Place::device, state.stream);
}

template <class View>
View typed_view(const Result::State& state, Memory memory, std::size_t event) {
  return std::any_cast<View>(view_of(state, View::description().name, memory, event).typed).single(event);
}

template <class Code>
const std::uint8_t* codes_of(const Column<Code>& column) {
  static_assert(sizeof(Code) == 1);
  return reinterpret_cast<const std::uint8_t*>(column.data());
}

void measure_on_host(const ClustersView& clusters, const ClusterBuffers& to) {
  std::uint32_t i = 0;
  for (std::uint32_t module = 0; module < clusters.shape.modules; ++module) {
    const Range own = clusters.of_module(0, module);
    for (std::uint32_t cluster = own.begin; cluster < own.end; ++cluster, ++i) {
      if (to.detid != nullptr) to.detid[i] = clusters.cabling.module_detid(module);
      if (to.size != nullptr) to.size[i] = clusters.amplitudes_of(cluster).size();
      if (to.charge != nullptr) to.charge[i] = clusters.charge(cluster);
      if (to.barycenter != nullptr) to.barycenter[i] = clusters.barycenter(cluster);
    }
  }
}

}  // namespace

std::string_view reason_name(std::uint8_t reason) {
  return reason < reason_count ? name_of(static_cast<Reason>(reason)) : "";
}

Result::State::State(const Batch& batch, std::span<const ProductEntry> entries, Place place)
    : stream(batch.stream()),
      events(batch.events.size()),
      is_on_host(place == Place::host),
      is_on_device(place == Place::device) {
  for (const ProductEntry& entry : entries) {
    const std::string name = find(*this, entry.description->name) == nullptr ? entry.description->name : entry.producer;
    products.emplace_back(name, batch.share(entry.index));
    if (is_on_device) products.back().second->view(place, stream);
  }
}

void Result::State::start_count([[maybe_unused]] const Stream& memory) {
  if constexpr (with_cuda) {
    if (!is_on_device || find(*this, "clusters") == nullptr) return;
    cluster_counts = make_host_unique<std::uint32_t[]>(events, memory);
    const AnyView clusters = find(*this, "clusters")->view(Place::device, stream);
    gpu::count_clusters(std::any_cast<ClustersView>(clusters.typed), cluster_counts.get(), stream);
  }
}

std::vector<std::string> Result::products() const {
  std::vector<std::string> names;
  for (const auto& [name, product] : state_->products) names.push_back(name);
  return names;
}

std::vector<ProductColumn> Result::columns(std::string_view product, Memory memory, std::size_t event) const {
  const AnyView view = view_of(*state_, product, memory, event);
  std::vector<ProductColumn> columns;
  for (const Level& level : view.levels) {
    const std::optional<std::uint32_t> rows = view.rows_per_event(level);
    for (const AnyColumn& column : level.columns()) {
      const void* data =
          std::visit([&](const auto* all) -> const void* { return all + (event * rows.value_or(0)); }, column.data);
      columns.push_back({column.name, column.row, column.meaning, column.value_bytes(), column.is_offsets, data,
                         rows ? *rows + (column.is_offsets ? 1 : 0) : column.size});
    }
  }
  return columns;
}

std::size_t Result::events() const { return state_->events; }
CudaStream Result::stream() const { return state_->stream.timeline()->id(); }
bool Result::has_digis() const { return find(*state_, "digis") != nullptr; }
bool Result::has_clusters() const { return find(*state_, "clusters") != nullptr; }
bool Result::has_status() const { return find(*state_, "status") != nullptr; }

Digis Result::digis(Memory memory, std::size_t event) const {
  const auto view = typed_view<DigisView>(*state_, memory, event);
  return {to_api(view.cabling), view.offsets.data(), codes_of(view.kind), view.strip.data(), view.adc.data()};
}

Clusters Result::clusters(Memory memory, std::size_t event) const {
  const auto view = typed_view<ClustersView>(*state_, memory, event);
  return {to_api(view.cabling), view.module_offsets.data(), view.first_strip.data(), view.amplitude_offsets.data(),
          view.amplitudes.data()};
}

std::uint32_t Result::cluster_count(std::size_t event) const {
  if (!state_->cluster_counts) return typed_view<ClustersView>(*state_, Memory::host, event).of_event(0).size();
  view_of(*state_, "clusters", Memory::device, event);
  if (!state_->is_finished) throw ConfigError("the clusters are not counted yet; wait for the callback");
  return state_->cluster_counts[event];
}

void Result::measure_clusters(const ClusterBuffers& to, std::size_t event) const {
  if ((state_->is_on_host || state_->is_finished) && cluster_count(event) > to.capacity) {
    throw ConfigError(
        fmt::format("there are {} clusters, and the buffers have room for {}", cluster_count(event), to.capacity));
  }
  if (!state_->is_on_device) return measure_on_host(typed_view<ClustersView>(*state_, Memory::host, event), to);
  if constexpr (with_cuda) {
    const DeviceScope scope(state_->device);
    measure_on_device(typed_view<ClustersView>(*state_, Memory::device, event),
                      {to.capacity, to.detid, to.size, to.charge, to.barycenter}, nullptr, state_->stream);
    state_->stream.timeline()->flush();  // the processor's next call may be holding its kernels back
  }
}

Status Result::status(Memory memory, std::size_t event) const {
  const auto view = typed_view<StatusView>(*state_, memory, event);
  return {codes_of(view.feds), codes_of(view.channels)};
}

Layout Result::layout() const {
  if (state_->products.empty()) throw ConfigError("this result has no products");
  return to_api(state_->products.front().second->cabling().host());
}

std::vector<LostModule> Result::lost_modules(std::size_t event) const {
  const auto status = typed_view<StatusView>(*state_, Memory::host, event);
  std::vector<LostModule> lost;
  if (!status.cabling.in_module_order()) return lost;
  for (std::uint32_t row = 0; row < status.cabling.shape.rows; ++row) {
    const Reason reason = status.loss(0, row);
    const std::uint32_t detid = status.cabling.detid[row];
    if (reason == Reason::ok || (!lost.empty() && lost.back().detid == detid)) continue;
    lost.push_back({detid, static_cast<std::uint8_t>(reason)});
  }
  return lost;
}

}  // namespace stripunpack::api
