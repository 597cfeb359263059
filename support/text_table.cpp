#include "support/text_table.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/errors.hpp"

namespace stripunpack {
namespace {

std::vector<std::string> split_fields(std::string_view line) {
  std::vector<std::string> fields;
  bool in_field = false;
  bool cell_is_empty = true;
  bool in_quotes = false;
  for (const char letter : line) {
    if (letter == '"') {
      in_quotes = !in_quotes;
    } else if (letter == '#' && !in_quotes) {
      break;
    } else if (letter == ' ' && !in_quotes) {
      in_field = false;
    } else if ((letter == '\t' || letter == ',' || letter == ';') && !in_quotes) {
      // Several tabs in a row line columns up; several commas leave cells empty.
      if (cell_is_empty && letter != '\t' && !fields.empty()) fields.emplace_back();
      in_field = false;
      cell_is_empty = cell_is_empty || letter != '\t';
    } else {
      if (!in_field) fields.emplace_back();
      fields.back() += letter;
      in_field = true;
      cell_is_empty = false;
    }
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

}  // namespace

TextTable::TextTable(std::string path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb"), &gzclose) {
  if (!file_) throw FileError(fmt::format("{}: cannot open: {}", path_, std::generic_category().message(errno)));
}

std::optional<std::string> TextTable::next_line() {
  ++line_;
  std::string line;
  for (int letter = gzgetc(file_.get()); letter != -1; letter = gzgetc(file_.get())) {
    if (letter == '\r') {
      const int next = gzgetc(file_.get());
      if (next != '\n') gzungetc(next, file_.get());
    }
    if (letter == '\r' || letter == '\n') return line;
    if (letter == 0) fail("this is not ASCII or UTF-8 text");
    if (line.size() == max_line_bytes) fail(fmt::format("the line is longer than {} bytes", max_line_bytes));
    line += static_cast<char>(letter);
  }
  int code = Z_OK;
  const char* problem = gzerror(file_.get(), &code);
  if (code != Z_OK) fail(code == Z_BUF_ERROR ? "the file is cut short" : fmt::format("cannot read: {}", problem));
  return line.empty() ? std::nullopt : std::optional(line);
}

std::vector<std::string> TextTable::next_row() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (const auto line = next_line()) {
    const std::size_t start = line->starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    std::vector<std::string> fields = split_fields(std::string_view(*line).substr(start));
    if (!fields.empty()) return fields;
  }
  return {};
}

void TextTable::fail(std::string_view problem) const {
  throw FileError(fmt::format("{}: line {}: {}", path_, line_, problem));
}

}  // namespace stripunpack
