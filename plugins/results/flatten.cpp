#include "plugins/results/flatten.hpp"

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
  const auto size = grow<std::uint16_t>(table, "size", count);
  const auto charge = grow<std::uint32_t>(table, "charge", count);
  const auto barycenter = grow<float>(table, "barycenter", count);
  for (std::uint32_t cluster = 0; cluster < count; ++cluster) {
    const float center = clusters.barycenter(cluster);
    charge[cluster] = clusters.charge(cluster);
    size[cluster] = clusters.amplitudes_of(cluster).size();
    barycenter[cluster] = center;
  }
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
    reasons.push_back(static_cast<std::uint8_t>(reason));
  };
  for (std::uint32_t event = 0; event < status.shape.events; ++event) {
    for (std::uint32_t fed_id = first_fed_id; is_strip_fed(fed_id); ++fed_id) {
      add(fed_id, -1, status.of_fed(event, fed_id));
      for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel)
        add(fed_id, channel, status.of_input(event, input_of(fed_id, channel)));
    }
    table.ends.push_back(feds.size());
  }
}

void bad_modules(const StatusView& status, ResultTable& table) {
  auto& detids = table.column<std::uint32_t>("detid");
  auto& pairs = table.column<std::uint8_t>("pair");
  auto& reasons = table.column<std::uint8_t>("reason");
  const std::uint32_t rows = status.cabling.in_module_order() ? status.cabling.shape.rows : 0;
  for (std::uint32_t event = 0; event < status.shape.events; ++event) {
    for (std::uint32_t row = 0; row < rows; ++row) {
      const Reason reason = status.loss(event, row);
      if (reason == Reason::ok) continue;
      detids.push_back(status.cabling.detid[row]);
      pairs.push_back(status.cabling.pair[row]);
      reasons.push_back(static_cast<std::uint8_t>(reason));
    }
    table.ends.push_back(detids.size());
  }
}

}  // namespace stripunpack::flatten
