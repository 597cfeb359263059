#include "io/conditions/number_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <regex>

#include "dataformats/detid.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

using Row = std::vector<std::string>;

/// Titles and headings above the data may take this many lines.
constexpr std::size_t most_title_lines = 100;

/// The plain name of each column that some table has, by its spellings.
const std::map<std::string, std::string, std::less<>>& plain_names() {
  static const auto names = [] {
    std::map<std::string, std::string, std::less<>> all;
    for (const char* line :
         {"fed fedid", "channel fedch fedchannel ch chan", "detid rawid", "pair ipair apvpair pairnumber",
          "apv apvid iapv", "strip badstrip", "istrip", "noise", "pedestal pedestals ped", "gain gains",
          "g1 prevgaintick", "g2", "height tick tickheight tickmark", "flag", "bad isbad",
          "first firststrip firstbadstrip last laststrip count range length strips nstrips nconsecutivebadstrips"}) {
      const Row spellings = split_fields(line);
      for (const std::string& spelling : spellings) all[spelling] = spellings[0];
    }
    return all;
  }();
  return names;
}

bool is_known(const std::string& name) { return plain_names().contains(name); }

/// The plain names of the cells of a heading. Letter case, punctuation and a unit in brackets make no difference.
Row names_of(Row cells) {
  for (std::string& name : cells) {
    const std::size_t bracket = name.find_first_of("([");
    const bool is_index =
        bracket != std::string::npos && std::isdigit(static_cast<unsigned char>(name[bracket + 1])) != 0;
    name = lower_case(name.substr(0, is_index ? std::string::npos : bracket));
    std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    if (is_known(name)) name = plain_names().at(name);
  }
  return cells;
}

std::optional<double> parse_number(std::string_view text) {
  if (const auto integer = parse_integer(text)) return static_cast<double>(*integer);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && stop == text.end() ? std::optional(value) : std::nullopt;
}

/// Whether a field is a number, perhaps a mistyped one. Dates and times, which titles have, do not count.
bool begins_like_number(const std::string& field) {
  static const std::regex date_or_time(R"(\d{1,4}[-/.]\d\d?[-/.]\d|\d\d?:\d\d)");
  return !field.empty() && field[0] >= '0' && field[0] <= '9' &&
         !std::regex_search(field, date_or_time, std::regex_constants::match_continuous);
}

bool is_detid(std::string_view field) { return is_strip_detid(parse_integer(field).value_or(0)); }

/// Whether a line is the first row. The test is loose, so that a mistyped row is refused and not taken for a title.
bool is_data(const Row& fields) {
  if (is_detid(fields[0]) || (fields.size() >= 2 && parse_number(fields[0]) && parse_number(fields[1]))) return true;
  const auto numbers = std::ranges::count_if(fields, begins_like_number);
  if (std::ranges::any_of(fields, is_detid)) return numbers >= 2;
  // A heading may have bare numbers for the columns of its strips or APVs.
  const Row names = names_of(fields);
  return numbers >= 3 && std::ranges::count(names, "fed") + std::ranges::count(names, "detid") == 0;
}

/// How much a line looks like a heading. Numbered columns count only beside a known one.
std::size_t score_of(const Row& names) {
  const auto known = std::ranges::count_if(names, is_known);
  const auto begins_series = [](const std::string& name) {
    return name.ends_with('1') && name.find_first_of("0123456789") + 1 == name.size();
  };
  return known + (known != 0 && std::ranges::any_of(names, begins_series) ? 1 : 0);
}

}  // namespace

NumberTable::NumberTable(const std::string& path) : text_(path) {
  Row titles;
  Row fields = text_.next_row();
  for (; !fields.empty() && !is_data(fields); fields = text_.next_row()) {
    if (titles.size() == most_title_lines) return;
    titles.push_back(text_.text());
  }
  if (fields.empty()) return;
  for (const std::string& title : titles) consider_heading(title, false);
  if (heading_.empty()) consider_heading(text_.comment(), true);
  if (!titles.empty()) {
    // A first row with a word in place of a number must not pass for a title.
    const Row above = split_fields(titles.back());
    const auto numbers = std::ranges::count_if(above, begins_like_number);
    if (above.size() == fields.size() && numbers >= std::max<std::ptrdiff_t>(1, std::ssize(above) - 1) &&
        score_of(names_of(above)) == 0 && (numbers > 1 || !heading_.empty()))
      fail(fmt::format("the line above, '{}', is neither a title nor a row of numbers", titles.back()));
  }
  first_indent_ = text_.indent();
  widest_ = heading_.size();
  take_row(std::move(fields));
}

void NumberTable::consider_heading(const std::string& line, bool is_comment) {
  for (const char separator : {';', '\t', ',', ' '}) {
    const auto split = [&](const std::string& text) {
      return separator == ' ' ? split_fields(text) : split_cells(text, separator);
    };
    // Tabs in a row line the columns up, as spaces do.
    if (separator == '\t' && line.find("\t\t") < line.find_last_not_of('\t')) continue;
    Row names = names_of(split(line));
    // A sentence may have the same words. So a line that is not as wide as the data counts only as far as it has
    // nothing but names, unless it is plainly a heading.
    const bool is_plain = !is_comment && score_of(names) >= (separator == ' ' ? 4 : 2);
    if (!is_plain && names.size() != split(text_.text()).size())
      names.erase(std::ranges::find_if_not(names, is_known), names.end());
    if (score_of(names) < std::max<std::size_t>(2, score_of(heading_))) continue;
    heading_ = std::move(names);
    separator_ = separator;
    return;
  }
}

void NumberTable::next_row() {
  Row fields = text_.next_row();
  // Files that were joined repeat their headings, and a table may have words below it.
  for (; !fields.empty(); fields = text_.next_row()) {
    const auto is_value = [](const std::string& field) { return field.find_first_of("0123456789#") == 0; };
    if (std::ranges::any_of(fields, is_value)) break;
    const Row names = names_of(separator_ == ' ' ? fields : split_cells(text_.text(), separator_));
    if (score_of(names) >= 2 && names != heading_) fail("this heading is not the one above the first row");
  }
  take_row(std::move(fields));
}

void NumberTable::take_row(Row fields) {
  if (!fields.empty() && separator_ != ' ' && text_.text().find(separator_) != std::string::npos) {
    row_ = split_cells(text_.text(), separator_);
    while (!row_.empty() && row_.back().empty()) row_.pop_back();
    if (separator_ != '\t' || row_.size() <= heading_.size()) return;
  }
  row_ = std::move(fields);
  // Fields do not show an empty cell at the start of the line, or between tabs.
  const bool has_tab_run = text_.text().find("\t\t") != std::string::npos;
  // The rows of a table of gains are two cells shorter for small modules.
  const bool is_short = size() < widest_ && (size() + 2 != widest_ || !is_detid(cell(0)) || has("pair"));
  if (has_row() && (text_.indent() > first_indent_ || (has_tab_run && is_short))) fail("a cell is empty");
  widest_ = std::max(widest_, size());
}

bool NumberTable::has(std::string_view name) const { return std::ranges::count(heading_, name) != 0; }

NumberTable::Columns NumberTable::columns(const std::vector<std::string>& names) const {
  const auto missing = std::ranges::find_if_not(names, [&](const std::string& name) { return has(name); });
  Columns found;
  for (const std::string& name : names) {
    const std::size_t place = found.size();
    const std::size_t named = std::ranges::find(heading_, name) - heading_.begin();
    if (missing == names.end()) {
      if (std::ranges::count(heading_, name) > 1) fail(fmt::format("the heading has several columns for '{}'", name));
    } else if (has(name) ? named != place : place < heading_.size() && is_known(heading_[place])) {
      fail(fmt::format("the heading has no column '{}'; this table needs `{}`", *missing, fmt::join(names, " ")));
    }
    found.push_back(missing == names.end() ? named : place);
  }
  return found;
}

NumberTable::Columns NumberTable::numbered_columns(std::size_t least, char letter) const {
  std::map<std::string, std::map<std::int64_t, std::size_t>> all;
  for (std::size_t column = 0; column < heading_.size(); ++column) {
    const std::string& name = heading_[column];
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    if (const auto index = parse_integer(name.substr(digits))) all[name.substr(0, digits)][*index] = column;
  }
  std::erase_if(all, [&](const auto& series) {
    const auto [first, last] = std::pair(series.second.begin()->first, series.second.rbegin()->first);
    return series.second.size() < least || first > 1 || last - first != std::ssize(series.second) - 1;
  });
  if (all.empty()) return {};
  if (all.size() > 1) std::erase_if(all, [&](const auto& series) { return !series.first.starts_with(letter); });
  if (all.size() != 1)
    fail(fmt::format("the heading has several series of columns; name the right one {}0, ...", letter));
  Columns found;
  for (const auto& [index, column] : all.begin()->second) found.push_back(column);
  return found;
}

double NumberTable::number(std::size_t column, std::string_view what) const {
  std::string text(cell(column));
  if (text.empty()) fail(fmt::format("the {} is missing", what));
  // Spreadsheets separate by semicolons where the comma is the decimal sign.
  if (separator_ == ';') std::ranges::replace(text, ',', '.');
  const auto value = parse_number(text);
  if (!value) fail(fmt::format("the {} '{}' is not a number", what, cell(column)));
  return *value;
}

std::int64_t NumberTable::whole(std::size_t column, std::string_view what) const {
  const std::string_view text = cell(column);
  if (const auto integer = parse_integer(text)) return *integer;
  const double value = number(column, what);
  if (std::trunc(value) != value || std::abs(value) > 1e15)
    fail(fmt::format("the {} '{}' is not a whole number", what, text));
  // A spreadsheet saves the detid 369121342 as 3.69E+08.
  const auto digits = std::ranges::count_if(text.substr(0, text.find_first_of("eE")),
                                            [](char letter) { return letter >= '0' && letter <= '9'; });
  if (value > 1000 && value >= std::pow(10, digits))
    fail(fmt::format("the {} '{}' has lost its last digits; save it with all of them", what, text));
  return static_cast<std::int64_t>(value);
}

float NumberTable::real(std::size_t column, std::string_view what) const {
  return static_cast<float>(number(column, what));
}

void NumberTable::require_no_surplus(std::size_t without_heading) const {
  const std::size_t width = std::max(heading_.size(), without_heading);
  if (!parse_number(cell(width))) return;
  fail(fmt::format("the line has {} values, not {}; decimals need a point, and further columns a heading", size(),
                   width));
}

}  // namespace stripunpack
