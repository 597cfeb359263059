#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace stripunpack {

struct TableColumn {
  std::string name;
  std::variant<std::vector<std::int8_t>, std::vector<std::uint8_t>, std::vector<std::uint16_t>,
               std::vector<std::uint32_t>, std::vector<std::uint64_t>, std::vector<float>>
      values;
  std::string_view (*name_of)(std::uint32_t) = nullptr;  ///< for a column of codes
};

/// Flat columns of equal length, with the rows of some events: the form in which a product is stored or printed.
struct Table {
  /// In snake case: "bad_modules", with the `row_name` "bad_module".
  std::string name;
  std::string row_name;
  /// For each event, where its rows end.
  std::vector<std::uint64_t> ends;
  std::deque<TableColumn> columns;
  /// Columns that nobody will read. Who adds rows may leave them empty.
  std::vector<std::string> unwanted;

  std::uint64_t rows() const { return ends.empty() ? 0 : ends.back(); }
  bool wants(std::string_view column_name) const { return std::ranges::count(unwanted, column_name) == 0; }

  /// Adds the column if it is new.
  template <class T>
  std::vector<T>& column(std::string_view column_name, std::string_view (*name_of)(std::uint32_t) = nullptr) {
    const auto found = std::ranges::find(columns, column_name, &TableColumn::name);
    TableColumn& column = found != columns.end()
                              ? *found
                              : columns.emplace_back(TableColumn{std::string(column_name), std::vector<T>(), name_of});
    return std::get<std::vector<T>>(column.values);
  }

  /// Lengthens a column, and gives its new part.
  template <class T>
  std::span<T> grow(std::string_view column_name, std::size_t count) {
    std::vector<T>& values = column<T>(column_name);
    values.resize(values.size() + count);
    return std::span(values).last(count);
  }

  void clear_rows() {
    ends.clear();
    for (TableColumn& column : columns) std::visit([](auto& values) { values.clear(); }, column.values);
  }
};

}  // namespace stripunpack
