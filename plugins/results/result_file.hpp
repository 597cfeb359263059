#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace stripunpack {

struct ResultColumn {
  std::string name;
  std::variant<std::vector<std::int8_t>, std::vector<std::uint8_t>, std::vector<std::uint16_t>,
               std::vector<std::uint32_t>, std::vector<std::uint64_t>, std::vector<float>>
      values;
};

/// Flat columns of equal length, with the rows of some events.
struct ResultTable {
  /// In snake case: "bad_modules", with the `row_name` "bad_module".
  std::string name;
  std::string row_name;
  /// For each event, where its rows end.
  std::vector<std::uint64_t> ends;
  std::deque<ResultColumn> columns;

  std::uint64_t rows() const { return ends.empty() ? 0 : ends.back(); }

  /// Adds the column if it is new.
  template <class T>
  std::vector<T>& column(std::string_view column_name) {
    const auto found = std::ranges::find(columns, column_name, &ResultColumn::name);
    ResultColumn& column = found != columns.end()
                               ? *found
                               : columns.emplace_back(ResultColumn{std::string(column_name), std::vector<T>()});
    return std::get<std::vector<T>>(column.values);
  }
};

/// Consecutive events. `events` has a row for each, and no `ends`.
struct ResultBlock {
  ResultTable events{.name = "events"};
  std::vector<ResultTable> tables;
};

/// What a result file says of itself.
struct ResultNotes {
  std::vector<std::pair<std::string, std::string>> texts;
  std::vector<std::pair<std::string, int>> numbers;
};

/// A file format for results. Every failure is a `FileError`. One thread at a time uses it, not always the same.
class ResultFile {
 public:
  virtual ~ResultFile() = default;
  /// Called at least once. All blocks have the same tables and columns.
  virtual void append(const ResultBlock& block) = 0;
  virtual void close(const ResultNotes& notes) = 0;
};

}  // namespace stripunpack
