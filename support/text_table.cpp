#include "support/text_table.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "support/errors.hpp"

namespace stripunpack {
namespace {

/// A spreadsheet writes these in place of a value.
bool begins_comment(std::string_view rest) {
  constexpr std::array errors{"#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"};
  return rest.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return rest.starts_with(error); });
}

}  // namespace

std::vector<std::string> split_fields(std::string_view line) {
  std::vector<std::string> fields;
  bool in_field = false;
  bool cell_is_empty = true;
  bool in_quotes = false;
  for (; !line.empty(); line.remove_prefix(1)) {
    const char letter = line.front();
    if (letter == '"') {
      in_quotes = !in_quotes;
    } else if (!in_quotes && begins_comment(line)) {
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

std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  for (bool in_quotes = false; !line.empty() && (in_quotes || !begins_comment(line)); line.remove_prefix(1)) {
    if (line.front() == '"') {
      in_quotes = !in_quotes;
    } else if (line.front() == separator && !in_quotes) {
      cells.emplace_back();
    } else {
      cells.back() += line.front();
    }
  }
  for (std::string& cell : cells) cell.erase(cell.find_last_not_of(" \t") + 1).erase(0, cell.find_first_not_of(" \t"));
  return cells;
}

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
  comment_.clear();
  while (const auto line = next_line()) {
    const std::size_t start = line->starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    text_ = line->substr(start);
    // Text that was copied from a web page has no-break spaces.
    for (std::size_t at = 0; (at = text_.find("\u00A0", at)) != std::string::npos;) text_[at] = text_[at + 1] = ' ';
    std::vector<std::string> fields = split_fields(text_);
    if (!fields.empty()) return fields;
    if (text_.starts_with('#')) comment_ = text_.substr(1);
  }
  return {};
}

std::size_t TextTable::indent() const {
  const std::string_view before = std::string_view(text_).substr(0, text_.find_first_not_of(" \t,;\""));
  const auto count = [&](char separator) { return static_cast<std::size_t>(std::ranges::count(before, separator)); };
  return std::max(count(',') + count(';'), std::min<std::size_t>(count('\t'), 1));
}

void TextTable::fail(std::string_view problem) const {
  throw FileError(fmt::format("{}: line {}: {}", path_, line_, problem));
}

}  // namespace stripunpack
