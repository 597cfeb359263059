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
  /// That line as it was written.
  const std::string& text() const { return text_; }
  /// The last line of comment between that line and the row before it, without its `#`.
  const std::string& comment() const { return comment_; }
  /// The empty cells before that line's first field, which are not among its fields. Tabs count as one.
  std::size_t indent() const;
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

/// The fields of a line, as `TextTable::next_row` gives them.
std::vector<std::string> split_fields(std::string_view line);

/// The cells of a line that has only this separator, with the empty ones. Spaces around a cell are left out.
std::vector<std::string> split_cells(std::string_view line, char separator);

}  // namespace stripunpack
