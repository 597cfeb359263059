#include "dataformats/description.hpp"

#include <algorithm>

namespace stripunpack {
namespace {

/// Calls `visit(name, value_of)` for each column that says where the rows of `level` are. `value_of` takes a row of an
/// event.
template <class Visit>
void for_each_key(const Level& level, const CablingView& cabling, Visit visit) {
  const auto input = [&](std::uint32_t row) { return level.row == "channel" ? cabling.input[row] : row; };
  if (level.row == "module") {
    visit("detid", [&](std::uint32_t module) { return cabling.module_detid(module); });
  } else if (level.row == "channel" && cabling.in_module_order()) {
    visit("detid", [&](std::uint32_t row) { return cabling.detid[row]; });
  } else if (level.row == "FED") {
    visit("fed", [&](std::uint32_t row) -> std::uint16_t { return first_fed_id + row; });
  } else {
    visit("fed", [&](std::uint32_t row) -> std::uint16_t { return fed_of_input(input(row)); });
    visit("channel", [&](std::uint32_t row) -> std::uint8_t { return channel_of_input(input(row)); });
  }
}

/// Calls `visit(to, from)` with the table's column and the level's, for each of those.
template <class Visit>
void for_each_value(const Level& level, Table& table, Visit visit) {
  for (const AnyColumn& column : level.values) {
    const char* name = column.stored_as == nullptr ? column.name : column.stored_as;
    if (!table.wants(name)) continue;
    std::visit([&]<class T>(const T* from) { visit(table.column<T>(name, column.name_of), from); }, column.data);
  }
}

/// Adds `rows` rows, each with the keys of the row of `owners` that it belongs to.
void add_owners(const AnyView& view, const Level& owners, std::uint32_t rows, Table& table) {
  // An owner has few rows, and any number. Filling whole runs, which the next owner overwrites, spares the branches.
  constexpr std::uint32_t run = 16;
  const std::uint32_t count = *view.rows_per_event(owners);
  for_each_key(owners, view.cabling, [&](const char* name, auto value_of) {
    if (!table.wants(name)) return;
    using T = decltype(value_of(0));
    T* const column = table.grow<T>(name, rows + run).data();
    const std::uint32_t* offset = std::get<const std::uint32_t*>(owners.offsets->data);
    for (std::uint32_t event = 0; event < view.events; ++event) {
      for (std::uint32_t owner = 0; owner < count; ++owner, ++offset) {
        const T value = value_of(owner);
        const std::uint32_t end = offset[1];
        std::fill_n(column + offset[0], run, value);
        for (std::uint32_t row = offset[0] + run; row < end; row += run) std::fill_n(column + row, run, value);
      }
    }
    table.column<T>(name).resize(table.column<T>(name).size() - run);
  });
}

void add_rows_with_values(const AnyView& view, const Level& level, std::uint32_t per_event, Table& table) {
  const std::uint64_t before = table.rows();
  std::vector<std::uint32_t> rows;
  for (std::uint32_t event = 0; event < view.events; ++event) {
    for (std::uint32_t row = event * per_event; row < (event + 1) * per_event; ++row) {
      if (std::ranges::any_of(level.values, [&](const AnyColumn& column) { return column[row] != column.blank; }))
        rows.push_back(row);
    }
    table.ends.push_back(before + rows.size());
  }
  for_each_key(level, view.cabling, [&](const char* name, auto value_of) {
    std::ranges::transform(rows, table.grow<decltype(value_of(0))>(name, rows.size()).begin(),
                           [&](std::uint32_t row) { return value_of(row % per_event); });
  });
  for_each_value(level, table, [&](auto& to, const auto* from) {
    for (const std::uint32_t row : rows) to.push_back(from[row]);
  });
}

}  // namespace

std::optional<std::uint32_t> AnyView::rows_per_event(const Level& level) const {
  if (level.row == "FED") return fed_count;
  if (level.row == "input") return input_count;
  if (level.row == "channel") return cabling.shape.rows;
  return level.row == "module" ? std::optional(cabling.shape.modules) : std::nullopt;
}

Range AnyView::rows_of(const Level& level, std::uint32_t event) const {  // NOLINT(misc-no-recursion): up the levels
  if (const auto count = rows_per_event(level)) return {event * *count, (event + 1) * *count};
  const Level& owners = *std::prev(&level);
  const Range owning = rows_of(owners, event);
  return {(*owners.offsets)[owning.begin], (*owners.offsets)[owning.end]};
}

void add_rows(const AnyView& view, std::string_view row, Table& table) {
  const Level& level = *std::ranges::find(view.levels, row, &Level::row);
  if (const auto per_event = view.rows_per_event(level)) return add_rows_with_values(view, level, *per_event, table);
  const std::uint64_t before = table.rows();
  for (std::uint32_t event = 0; event < view.events; ++event)
    table.ends.push_back(before + view.rows_of(level, event).end);
  const auto count = static_cast<std::uint32_t>(table.rows() - before);
  if (const Level& owners = *std::prev(&level); view.rows_per_event(owners)) add_owners(view, owners, count, table);
  for_each_value(level, table, [&](auto& to, const auto* from) { to.insert(to.end(), from, from + count); });
}

}  // namespace stripunpack
