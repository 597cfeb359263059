#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace stripunpack {

/// Reads a table of text, plain or gzip, as people save it.
///
/// Fields are separated by spaces, tabs, commas or semicolons, and may be in quotes. `#` begins a comment. Lines may
/// end in LF, CRLF or CR.
class TextTable {
 public:
  static constexpr std::size_t max_line_bytes = 65536;

  explicit TextTable(std::string path);

  /// The fields of the next line that has any; none at the end. An empty cell between two separators is a field.
  std::vector<std::string> next_row();
  /// The same line as a heading: if it has separators other than spaces, its fields are without their spaces.
  std::vector<std::string> as_heading() const;
  /// The last line of comment between that line and the row before it, as a heading.
  std::vector<std::string> comment_as_heading() const;
  /// The empty cells before that line's first field, which are not among its fields. Tabs count as one.
  std::size_t indent() const;
  /// Whether that line has tabs in a row, which may line columns up or leave a cell empty.
  bool has_tab_run() const { return text_.find("\t\t") != std::string::npos; }
  /// The number of that line, from 1.
  std::size_t line() const { return line_; }
  /// Throws a `FileError` that names the file and that line.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::optional<std::string> next_line();

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::size_t line_ = 0;
  std::string text_;
  std::string comment_;
};

/// Whether a field begins like 2024-06-01, 1/6/2024, 01.06.2024 or 12:30. Titles have these, and data do not.
bool is_date_or_time(const std::string& field);

}  // namespace stripunpack
