#include <fmt/core.h>

#include "api/products.hpp"

namespace stripunpack::api {
namespace {

template <class View>
View view_of(Products& products, std::optional<Product<View>>& product, Memory memory, std::size_t event) {
  if (!product) throw ConfigError(fmt::format("this result has no {}", View::name));
  if (event >= products.events) {
    throw ConfigError(fmt::format("event {} is wanted of a result that has {}", event, products.events));
  }
  if (memory == Memory::host ? !products.is_on_host : !products.is_on_device) {
    throw ConfigError(memory == Memory::host
                          ? "this result is not on the host; ask for copy_to_host, and wait for the callback"
                          : "this result is not on the device");
  }
  return (memory == Memory::host ? product->host() : product->device(products.stream)).single(event);
}

Layout layout_of(const CablingView& cabling) {
  return {cabling.shape.rows, cabling.shape.modules, cabling.input.data(), cabling.detid.data(),
          cabling.module_offsets.data()};
}

template <class Code>
const std::uint8_t* codes_of(const Column<Code>& column) {
  static_assert(sizeof(Code) == 1);
  return reinterpret_cast<const std::uint8_t*>(column.data());
}

}  // namespace

std::string_view reason_name(std::uint8_t reason) {
  return reason < reason_count ? name_of(static_cast<Reason>(reason)) : "";
}

std::size_t Result::events() const { return state_->events; }
CudaStream Result::stream() const { return state_->stream.handle(); }
bool Result::has_digis() const { return state_->digis.has_value(); }
bool Result::has_clusters() const { return state_->clusters.has_value(); }
bool Result::has_status() const { return state_->status.has_value(); }

Digis Result::digis(Memory memory, std::size_t event) const {
  const DigisView view = view_of(*state_, state_->digis, memory, event);
  return {layout_of(view.cabling), view.offsets.data(), codes_of(view.kind), view.strip.data(), view.adc.data()};
}

Clusters Result::clusters(Memory memory, std::size_t event) const {
  const ClustersView view = view_of(*state_, state_->clusters, memory, event);
  return {layout_of(view.cabling), view.module_offsets.data(), view.first_strip.data(), view.amplitude_offsets.data(),
          view.amplitudes.data()};
}

Status Result::status(Memory memory, std::size_t event) const {
  const StatusView view = view_of(*state_, state_->status, memory, event);
  return {codes_of(view.feds), codes_of(view.channels)};
}

Layout Result::layout() const {
  return layout_of((state_->digis ? state_->digis->cabling() : state_->clusters->cabling())->host());
}

std::vector<LostModule> Result::lost_modules(std::size_t event) const {
  const StatusView status = view_of(*state_, state_->status, Memory::host, event);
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
