#include "plugins/results/flatten.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "dataformats/reason_list.hpp"
#include "plugins/results/measure_clusters.hpp"

namespace stripunpack::flatten {
namespace {

/// Lengthens a column, and gives its new part.
template <class T>
std::span<T> grow(ResultTable& table, std::string_view name, std::size_t count) {
  std::vector<T>& column = table.column<T>(name);
  column.resize(column.size() + count);
  return std::span(column).last(count);
}

template <class T>
void copy(ResultTable& table, std::string_view name, const Column<T>& values, std::size_t count) {
  std::vector<T>& column = table.column<T>(name);
  column.insert(column.end(), values.begin(), values.begin() + count);
}

/// Adds a column that has `value_of(group)` in all rows of each group. Each event has `groups` of them.
template <class T, class ValueOf>
void spread(ResultTable& table, std::string_view name, const Column<std::uint32_t>& offsets, std::uint32_t events,
            std::uint32_t groups, ValueOf value_of) {
  // Groups are short and of any length. Filling whole runs, which the next group overwrites, spares the branches.
  constexpr std::uint32_t run = 16;
  const std::uint32_t rows = events == 0 ? 0 : offsets[events * groups];
  T* const column = grow<T>(table, name, rows + run).data();
  for (std::uint32_t event = 0; event < events; ++event) {
    const std::uint32_t* const offset = &offsets[event * groups];
    for (std::uint32_t group = 0; group < groups; ++group) {
      const T value = value_of(group);
      const std::uint32_t end = offset[group + 1];
      std::fill_n(column + offset[group], run, value);
      for (std::uint32_t row = offset[group] + run; row < end; row += run) std::fill_n(column + row, run, value);
    }
  }
  table.column<T>(name).resize(table.column<T>(name).size() - run);
}

/// Ends each event after the rows that `end_of` it gives. Returns the number of new rows.
template <class EndOf>
std::uint32_t end_events(ResultTable& table, std::uint32_t events, EndOf end_of) {
  const std::uint64_t before = table.rows();
  for (std::uint32_t event = 0; event < events; ++event) table.ends.push_back(before + end_of(event));
  return table.rows() - before;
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

}  // namespace

void events(std::span<const EventId> ids, ResultTable& table) {
  std::ranges::transform(ids, grow<std::uint32_t>(table, "run", ids.size()).begin(), &EventId::run);
  std::ranges::transform(ids, grow<std::uint32_t>(table, "lumi", ids.size()).begin(), &EventId::lumi);
  std::ranges::transform(ids, grow<std::uint64_t>(table, "event", ids.size()).begin(), &EventId::event);
  std::ranges::transform(ids, grow<std::uint64_t>(table, "index", ids.size()).begin(), &EventId::index);
}

void digis(const DigisView& digis, ResultTable& table) {
  const auto [events, rows, bound] = digis.shape;
  const CablingView& cabling = digis.cabling;
  const std::uint32_t count = end_events(table, events, [&](std::uint32_t event) { return digis.of_event(event).end; });
  if (cabling.in_module_order()) {
    spread<std::uint32_t>(table, "detid", digis.offsets, events, rows, [&](auto row) { return cabling.detid[row]; });
  } else {
    spread<std::uint16_t>(table, "fed", digis.offsets, events, rows, [&](auto row) { return cabling.fed(row); });
    spread<std::uint8_t>(table, "channel", digis.offsets, events, rows, [&](auto row) { return cabling.channel(row); });
  }
  copy(table, "strip", digis.strip, count);
  copy(table, "adc", digis.adc, count);
}

void clusters(const ClustersView& clusters, ResultTable& table) {
  const std::uint32_t events = clusters.shape.events;
  const std::uint32_t count =
      end_events(table, events, [&](std::uint32_t event) { return clusters.of_event(event).end; });
  spread<std::uint32_t>(table, "detid", clusters.module_offsets, events, clusters.shape.modules,
                        [&](std::uint32_t module) { return clusters.cabling.module_detid(module); });
  copy(table, "first_strip", clusters.first_strip, count);
  const std::uint32_t* const offsets = clusters.amplitude_offsets.data();
  const auto size = grow<std::uint16_t>(table, "size", count);
  for (std::size_t i = 0; i < count; ++i) size[i] = offsets[i + 1] - offsets[i];
  const auto charge = grow<std::uint32_t>(table, "charge", count);
  measure_clusters(clusters, charge, grow<float>(table, "barycenter", count).data());
}

void amplitudes(const ClustersView& clusters, ResultTable& table) {
  const auto end_of = [&](std::uint32_t event) { return clusters.amplitude_offsets[clusters.of_event(event).end]; };
  copy(table, "adc", clusters.amplitudes, end_events(table, clusters.shape.events, end_of));
}

void status(const StatusView& status, ResultTable& table) {
  auto& feds = table.column<std::uint16_t>("fed");
  auto& channels = table.column<std::int8_t>("channel");
  auto& dropped = table.column<std::uint8_t>("dropped");
  auto& reasons = table.column<std::uint8_t>("reason");
  const auto add = [&](std::uint32_t fed_id, int channel, Reason reason) {
    if (reason == Reason::ok || reason == Reason::fed_missing) return;
    feds.push_back(fed_id);
    channels.push_back(channel);
    dropped.push_back(is_drop(reason) ? 1 : 0);
    reasons.push_back(static_cast<std::uint8_t>(stored_reason(reason)));
  };
  for (std::uint32_t event = 0; event < status.shape.events; ++event) {
    for_each_faulty_fed(status, event, [&](std::uint32_t fed_id) {
      add(fed_id, -1, status.of_fed(event, fed_id));
      for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel)
        add(fed_id, channel, status.of_input(event, input_of(fed_id, channel)));
    });
    table.ends.push_back(feds.size());
  }
}

void bad_modules(const StatusView& status, ResultTable& table) {
  const CablingView& cabling = status.cabling;
  // Rows are found by FED and wanted by module, so they are marked in between.
  std::array<std::uint64_t, (input_count / 64) + 1> is_lost{};
  std::vector<std::uint32_t> rows;
  std::vector<std::uint8_t>& reasons = table.column<std::uint8_t>("reason");
  for (std::uint32_t event = 0; event < status.shape.events; ++event) {
    for_each_faulty_fed(status, event, [&](std::uint32_t fed_id) {
      for (std::uint32_t channel = 0; channel < channels_per_fed && cabling.in_module_order(); ++channel) {
        const std::uint32_t row = cabling.row_of_input[input_of(fed_id, channel)];
        if (row != CablingView::no_row && status.loss(event, row) != Reason::ok)
          is_lost[row / 64] |= std::uint64_t{1} << (row % 64);
      }
    });
    for (std::uint32_t word = 0; word < is_lost.size(); ++word) {
      for (std::uint64_t& bits = is_lost[word]; bits != 0; bits &= bits - 1) {
        rows.push_back((word * 64) + std::countr_zero(bits));
        reasons.push_back(static_cast<std::uint8_t>(status.loss(event, rows.back())));
      }
    }
    table.ends.push_back(reasons.size());
  }
  std::ranges::transform(rows, grow<std::uint32_t>(table, "detid", rows.size()).begin(),
                         [&](auto row) { return cabling.detid[row]; });
  std::ranges::transform(rows, grow<std::uint8_t>(table, "pair", rows.size()).begin(),
                         [&](auto row) { return cabling.pair[row]; });
}

}  // namespace stripunpack::flatten
