#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/text_table.hpp"

namespace stripunpack {

/// A table of numbers as users save it, row by row. Its heading, if it has one, says what the columns are; titles
/// and columns that nobody asks for are passed over. Every failure is a `FileError` that names the line.
///
/// Columns are asked for by their plain names, such as "fed", however the heading spells them.
class NumberTable {
 public:
  using Columns = std::vector<std::size_t>;

  /// Reads up to the first row of data, if there is one.
  explicit NumberTable(const std::string& path);

  bool has_row() const { return !row_.empty(); }
  void next_row();

  /// Whether the heading names this column.
  bool has(std::string_view name) const;
  /// Where these columns are. Unless the heading names them all, they are the first ones, in this order, and the
  /// heading must not say otherwise.
  Columns columns(const std::vector<std::string>& names) const;
  /// The columns that the heading numbers from 0 or 1, such as p0 to p255, in that order; none unless there are at
  /// least `least`. Of several such series, the one that begins with `letter` is taken.
  Columns numbered_columns(std::size_t least, char letter) const;

  /// The number of cells in the row, up to the last that is not empty.
  std::size_t size() const { return row_.size(); }
  std::string_view cell(std::size_t column) const { return column < size() ? row_[column] : std::string_view(); }
  /// `what` names the value in messages.
  std::int64_t whole(std::size_t column, std::string_view what) const;
  float real(std::size_t column, std::string_view what) const;
  /// Refuses a row with more numbers than the heading has columns, or else than `without_heading`. A decimal comma
  /// makes such rows.
  void require_no_surplus(std::size_t without_heading) const;

  std::size_t line() const { return text_.line(); }
  [[noreturn]] void fail(std::string_view problem) const { text_.fail(problem); }

 private:
  using Row = std::vector<std::string>;

  void consider_heading(const std::string& line, bool is_comment);
  /// Makes `row_` of the current line, whose fields are given.
  void take_row(Row fields);
  double number(std::size_t column, std::string_view what) const;

  TextTable text_;
  Row row_;
  Row heading_;
  /// The separator of the heading. A space means that rows may use any.
  char separator_ = ' ';
  std::size_t first_indent_ = 0;
  std::size_t widest_ = 0;
};

}  // namespace stripunpack
