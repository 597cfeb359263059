// The tables of each product, and the list of all.

#include <bit>
#include <cstring>

#include "dataformats/approximate_clusters.hpp"
#include "dataformats/cluster_tables.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/description.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/medians.hpp"
#include "dataformats/packed_feds.hpp"
#include "dataformats/reason.hpp"
#include "dataformats/restored_apvs.hpp"
#include "dataformats/status.hpp"

namespace stripunpack {
namespace {

void add_clusters(const AnyView& view, std::string_view row, Table& table) {
  add_rows(view, row, table);
  const auto& clusters = std::any_cast<const ClustersView&>(view.typed);
  const std::uint32_t* const offsets = clusters.amplitude_offsets.data();
  const auto size = table.grow<std::uint16_t>("size", table.wants("size") ? clusters.shape.clusters : 0);
  for (std::size_t i = 0; i < size.size(); ++i) size[i] = offsets[i + 1] - offsets[i];
  if (!table.wants("charge") && !table.wants("barycenter")) return;
  const auto charge = table.grow<std::uint32_t>("charge", clusters.shape.clusters);
  measure_clusters(clusters, charge, table.grow<float>("barycenter", charge.size()).data());
}

void add_rebuilt_clusters(const AnyView& view, std::string_view row, Table& table) {
  add_rows(view, row, table);
  const auto& clusters = std::any_cast<const RebuiltClustersView&>(view.typed);
  const auto charge = table.grow<std::uint32_t>("charge", clusters.shape.clusters);
  const auto barycenter = table.grow<float>("barycenter", charge.size());
  for (std::uint32_t i = 0; i < charge.size(); ++i) {
    charge[i] = clusters.charge(i);
    barycenter[i] = clusters.barycenter(i);
  }
}

/// Calls `visit(fed_id)` for each FED that has, or has a channel with, any reason but `ok`. Few have.
template <class Visit>
void for_each_faulty_fed(const StatusView& status, std::uint32_t event, Visit visit) {
  static constexpr std::array<Reason, channels_per_fed> all_ok{};
  for (std::uint32_t fed_id = first_fed_id; is_strip_fed(fed_id); ++fed_id) {
    const Reason* channels = &status.channels[(event * input_count) + input_of(fed_id, 0)];
    if (status.of_fed(event, fed_id) != Reason::ok || std::memcmp(channels, all_ok.data(), sizeof all_ok) != 0)
      visit(fed_id);
  }
}

void add_faults(const AnyView& view, std::string_view /*row*/, Table& table) {
  const auto& status = std::any_cast<const StatusView&>(view.typed);
  auto& feds = table.column<std::uint16_t>("fed");
  auto& channels = table.column<std::int8_t>("channel");
  auto& dropped = table.column<std::uint8_t>(
      "dropped", [](std::uint32_t is) -> std::string_view { return is != 0 ? "drop" : "warn"; });
  auto& reasons = table.column<std::uint8_t>("reason", name_of_reason);
  const auto add = [&](std::uint32_t fed_id, int channel, Reason reason) {
    if (reason == Reason::ok || reason == Reason::fed_missing) return;
    feds.push_back(fed_id);
    channels.push_back(channel);
    dropped.push_back(is_drop(reason) ? 1 : 0);
    reasons.push_back(static_cast<std::uint8_t>(stored_reason(reason)));
  };
  for (std::uint32_t event = 0; event < view.events; ++event) {
    for_each_faulty_fed(status, event, [&](std::uint32_t fed_id) {
      add(fed_id, -1, status.of_fed(event, fed_id));
      for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel)
        add(fed_id, channel, status.of_input(event, input_of(fed_id, channel)));
    });
    table.ends.push_back(feds.size());
  }
}

void add_bad_modules(const AnyView& view, std::string_view /*row*/, Table& table) {
  const auto& status = std::any_cast<const StatusView&>(view.typed);
  const CablingView& cabling = view.cabling;
  auto& detids = table.column<std::uint32_t>("detid");
  auto& pairs = table.column<std::uint8_t>("pair");
  auto& reasons = table.column<std::uint8_t>("reason", name_of_reason);
  // Rows are found by FED and wanted by module, so they are marked in between.
  std::array<std::uint64_t, (input_count / 64) + 1> is_lost{};
  for (std::uint32_t event = 0; event < view.events; ++event) {
    for_each_faulty_fed(status, event, [&](std::uint32_t fed_id) {
      for (std::uint32_t channel = 0; channel < channels_per_fed && cabling.in_module_order(); ++channel) {
        const std::uint32_t row = cabling.row_of_input[input_of(fed_id, channel)];
        if (row != CablingView::no_row && status.loss(event, row) != Reason::ok)
          is_lost[row / 64] |= std::uint64_t{1} << (row % 64);
      }
    });
    for (std::uint32_t word = 0; word < is_lost.size(); ++word) {
      for (std::uint64_t& bits = is_lost[word]; bits != 0; bits &= bits - 1) {
        const std::uint32_t row = (word * 64) + std::countr_zero(bits);
        detids.push_back(cabling.detid[row]);
        pairs.push_back(cabling.pair[row]);
        reasons.push_back(static_cast<std::uint8_t>(status.loss(event, row)));
      }
    }
    table.ends.push_back(reasons.size());
  }
}

template <class View>
const Description& describe(const char* name, const char* counted, std::vector<TableType> tables) {
  // Never destroyed, since other threads may still run when the process ends.
  static const auto* description = new Description{View::name, name, counted, std::move(tables), View{}};
  return *description;
}

}  // namespace

const Description& DigisView::description() {
  return describe<DigisView>("digis", "digis", {{"digis", "digi", "digi"}});
}

const Description& ClustersView::description() {
  return describe<ClustersView>(
      "clusters", "clusters",
      {{"clusters", "cluster", "cluster", add_clusters, false, with_cuda ? lay_out_clusters : nullptr},
       {"amplitudes", "amplitude", "amplitude", add_rows, false, with_cuda ? lay_out_amplitudes : nullptr}});
}

const Description& StatusView::description() {
  return describe<StatusView>(
      "status", "faults",
      {{"status", "status", "", add_faults}, {"bad_modules", "bad_module", "", add_bad_modules, true}});
}

const Description& MediansView::description() {
  return describe<MediansView>("medians", "medians", {{"medians", "median", "input"}});
}

const Description& RestoredApvsView::description() {
  return describe<RestoredApvsView>("restored_apvs", "restored channels", {{"restored_apvs", "restored_apv", "input"}});
}

const Description& ApproximateClustersView::description() {
  return describe<ApproximateClustersView>("approximate_clusters", "approximate clusters",
                                           {{"approximate_clusters", "approximate_cluster", "approximate cluster"}});
}

const Description& RebuiltClustersView::description() {
  return describe<RebuiltClustersView>(
      "rebuilt_clusters", "rebuilt clusters",
      {{"rebuilt_clusters", "rebuilt_cluster", "rebuilt cluster", add_rebuilt_clusters}});
}

// It has no table: `record` writes it, as raw events.
const Description& PackedFedsView::description() { return describe<PackedFedsView>("packed_feds", "packed bytes", {}); }

std::vector<const Description*> described_products() {
  return {&DigisView::description(),           &ClustersView::description(),
          &StatusView::description(),          &MediansView::description(),
          &RestoredApvsView::description(),    &ApproximateClustersView::description(),
          &RebuiltClustersView::description(), &PackedFedsView::description()};
}

}  // namespace stripunpack
