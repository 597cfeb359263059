#include "plugins/conditions/text_conditions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "dataformats/fed_layout.hpp"
#include "support/text.hpp"
#include "support/text_table.hpp"

namespace stripunpack {
namespace {

using Row = std::vector<std::string>;

/// Titles and headings above the data may take this many lines.
constexpr std::size_t most_heading_rows = 20;

/// Data begin with two numbers. A line with three fields that look like numbers counts too, so that a mistyped first
/// line is not passed over as a title.
bool is_data(const Row& row) {
  const auto is_numeric = [](const std::string& field) {
    return !field.empty() && field[0] >= '0' && field[0] <= '9' && !is_date_or_time(field);
  };
  const bool begins_so = row.size() >= 2 && parse_integer(row[0]) && parse_integer(row[1]);
  return begins_so || std::ranges::count_if(row, is_numeric) >= 3;
}

std::int64_t number(const TextTable& table, const Row& row, std::size_t column, std::string_view what) {
  if (column >= row.size() || row[column].empty()) table.fail(fmt::format("the {} is missing", what));
  const std::string_view text = row[column];
  const auto value = parse_integer(text.ends_with(".0") ? text.substr(0, text.size() - 2) : text);
  if (!value) table.fail(fmt::format("the {} '{}' is not a whole number", what, row[column]));
  return *value;
}

/// The columns of FED, channel, detid and pair, if `heading` names them all.
std::optional<std::array<std::size_t, 4>> find_columns(const Row& heading) {
  static const std::map<std::string, std::size_t, std::less<>> meanings{
      {"fed", 0},   {"fedid", 0}, {"channel", 1}, {"fedch", 1},  {"fedchannel", 1},
      {"detid", 2}, {"pair", 3},  {"ipair", 3},   {"apvpair", 3}};
  std::array<std::size_t, 4> columns{};
  std::array<bool, 4> found{};
  for (std::size_t column = 0; column < heading.size(); ++column) {
    std::string name = lower_case(heading[column]);
    std::erase_if(name, [](char letter) { return letter == '_' || letter == ' '; });
    const auto meaning = meanings.find(name);
    if (meaning != meanings.end() && !std::exchange(found[meaning->second], true)) columns[meaning->second] = column;
  }
  return std::ranges::count(found, false) == 0 ? std::optional(columns) : std::nullopt;
}

/// The same for a comment, which must begin with the four names so that a sentence is not taken for a heading.
std::optional<std::array<std::size_t, 4>> find_columns_in_comment(Row comment) {
  comment.resize(4);
  return find_columns(comment);
}

/// Returns the first row of data. `heading()` is called at each row above it.
template <class Heading>
Row skip_headings(TextTable& table, std::string_view layout, Heading heading) {
  for (std::size_t skipped = 0; skipped <= most_heading_rows; ++skipped) {
    Row row = table.next_row();
    if (row.empty()) break;
    if (is_data(row)) return row;
    heading();
  }
  table.fail(fmt::format("no line of `{}` has been found; logs and dumps go through `conditions import`", layout));
}

}  // namespace

ConditionsTables read_cabling_table(const std::string& path) {
  TextTable table(path);
  ConditionsTables tables{.origin = path};
  std::vector<std::size_t> lines;
  std::array<std::size_t, 4> columns{0, 1, 2, 3};
  std::size_t width = 0;
  std::optional<std::size_t> heading_indent;
  Row row = skip_headings(table, "fed channel detid pair", [&] {
    const Row heading = table.as_heading();
    if (const auto found = find_columns(heading))
      std::tie(columns, width, heading_indent) = std::tuple(*found, heading.size(), table.indent());
  });
  if (!heading_indent && lower_case(row[0]) == "fedkey") table.fail("FED keys go through `conditions import`");
  if (!heading_indent) columns = find_columns_in_comment(table.comment_as_heading()).value_or(columns);
  // A column without a heading, such as the index that pandas writes, stands before those with one.
  for (std::size_t& column : columns) column += std::max(heading_indent.value_or(0), table.indent()) - table.indent();
  for (const std::size_t indent = table.indent(); !row.empty(); row = table.next_row()) {
    if (lines.size() == input_count)
      table.fail(fmt::format("there are more lines than the {} FED channels", input_count));
    if (table.indent() > indent || (table.has_tab_run() && row.size() < width)) table.fail("a cell is empty");
    width = std::max(width, row.size());
    tables.connections.push_back({number(table, row, columns[0], "FED"), number(table, row, columns[1], "channel"),
                                  number(table, row, columns[2], "detid"), number(table, row, columns[3], "pair")});
    lines.push_back(table.line());
  }
  tables.describe_row = [path, lines = std::move(lines)](std::size_t index) {
    return fmt::format("{}: line {}", path, lines[index]);
  };
  return tables;
}

void read_pedestal_table(const std::string& path, ConditionsTables& tables) {
  constexpr std::size_t first_value = 2;
  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> rows;
  for (std::size_t i = 0; i < tables.connections.size(); ++i)
    rows[{tables.connections[i].fed, tables.connections[i].channel}] = i;
  tables.pedestals.resize(tables.connections.size() * strips_per_channel, ConditionsTables::no_pedestal);

  TextTable table(path);
  std::vector<bool> seen(input_count);
  for (Row row = skip_headings(table, "fed channel p0,p1,...,p255", [] {}); !row.empty(); row = table.next_row()) {
    const std::int64_t fed_id = number(table, row, 0, "FED");
    const std::int64_t channel = number(table, row, 1, "channel");
    const std::string name = fmt::format("FED {} channel {}", fed_id, channel);
    if (!is_strip_fed(fed_id) || channel < 0 || channel >= channels_per_fed) table.fail("there is no " + name);
    if (seen[input_of(fed_id, channel)]) table.fail(name + " is a duplicate");
    seen[input_of(fed_id, channel)] = true;
    if (row.size() != first_value + strips_per_channel) {
      table.fail(fmt::format("{} has {} pedestals, not {}", name, row.size() - first_value, strips_per_channel));
    }
    const auto cabled = rows.find({fed_id, channel});
    for (std::size_t strip = 0; strip < strips_per_channel; ++strip) {
      const std::int64_t pedestal = number(table, row, first_value + strip, "pedestal");
      if (pedestal < 0 || pedestal > fed::adc_mask)
        table.fail(fmt::format("the pedestal {} is outside 0..1023", pedestal));
      if (cabled != rows.end()) tables.pedestals[(cabled->second * strips_per_channel) + strip] = pedestal;
    }
  }
}

}  // namespace stripunpack
