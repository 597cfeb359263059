#pragma once

#include <any>
#include <optional>
#include <variant>
#include <vector>

#include "dataformats/cabling.hpp"
#include "dataformats/device_table.hpp"

// How the writers, `dump`, `validate`, the embedding interface and Python see a product without knowing its type.
namespace stripunpack {

struct AnyColumn : ColumnInfo {
  /// Codes, such as `Reason`, are given as their numbers.
  std::variant<const std::uint8_t*, const std::uint16_t*, const std::uint32_t*> data;
  std::uint32_t size;

  /// Only for a column on the host.
  std::uint32_t operator[](std::uint32_t i) const {
    return std::visit([i](const auto* values) -> std::uint32_t { return values[i]; }, data);
  }
  std::size_t value_bytes() const { return std::size_t{1} << data.index(); }
};

/// The columns that have one kind of row. Every event has the same FEDs, inputs, channels and modules. Other rows,
/// such as digis, belong to those of the level before, whose `offsets` say how.
struct Level {
  std::string_view row;
  std::vector<AnyColumn> values;
  std::optional<AnyColumn> offsets;

  std::vector<AnyColumn> columns() const {
    std::vector<AnyColumn> all = values;
    if (offsets) all.push_back(*offsets);
    return all;
  }
};

/// The named columns of a product's view.
struct AnyView {
  template <class View>
    requires requires { View::description(); }
  AnyView(View view)  // NOLINT(misc-explicit-constructor): every described view is one
      : typed(view), events(view.shape.events), cabling(view.cabling) {
    view.for_each_column([&]<class T>(const Column<T>& column, std::size_t, const ColumnInfo& info = {}) {
      if (info.name == nullptr) return;
      if (levels.empty() || levels.back().row != info.row) levels.push_back({info.row});
      const AnyColumn any{info, reinterpret_cast<const std::make_unsigned_t<T>*>(column.data()), column.size()};
      (info.is_offsets ? levels.back().offsets.emplace() : levels.back().values.emplace_back()) = any;
    });
  }

  /// How many rows each event has, unless they belong to those of the level before.
  std::optional<std::uint32_t> rows_per_event(const Level& level) const;
  /// Only for columns on the host.
  Range rows_of(const Level& level, std::uint32_t event) const;
  /// How many rows of a level all events have together. On the device it may be a bound.
  std::uint32_t rows(std::string_view row) const { return std::ranges::find(levels, row, &Level::row)->values[0].size; }

  std::any typed;  ///< the view itself
  std::uint32_t events;
  CablingView cabling;
  std::vector<Level> levels;
};

/// Adds the rows of one level to a table, after columns that say where they are. Of the rows that every event has,
/// those with only blank values are left out.
void add_rows(const AnyView& view, std::string_view row, Table& table);

/// One of the tables that a product is stored and printed as.
struct TableType {
  const char* name;
  const char* row_name;
  const char* level;  ///< the row of the level that is passed to `add`
  /// Adds all events of a view on the host. A view of no events still adds the columns.
  void (*add)(const AnyView&, std::string_view, Table&) = add_rows;
  bool needs_conditions = false;
  /// If there is one, it queues the same work for a view on the device, with the columns that the table wants.
  void (*on_device)(const AnyView&, const Table&, DeviceTable&) = nullptr;

  void add_to(Table& table, const AnyView& view) const { add(view, level, table); }
};

/// What a product tells of itself, besides its columns.
struct Description {
  const char* type;     ///< "Digis"
  const char* name;     ///< for users: "digis"
  const char* counted;  ///< what `validate` calls the values that it compares
  std::vector<TableType> tables;
  AnyView no_events;
};

/// All products that users see.
std::vector<const Description*> described_products();

}  // namespace stripunpack
