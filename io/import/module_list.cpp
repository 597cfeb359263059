#include <fmt/core.h>

#include <algorithm>

#include "dataformats/detid.hpp"
#include "io/import/readers.hpp"
#include "support/text.hpp"
#include "support/text_table.hpp"

namespace stripunpack::dumps {
namespace {

using Row = std::vector<std::string>;

/// Some programs save whole numbers with a fraction of 0.
std::optional<std::int64_t> detid_in(std::string_view field) {
  const std::size_t point = field.find('.');
  if (field.find_first_not_of('0', point + 1) == std::string_view::npos) field = field.substr(0, point);
  const auto number = parse_integer(field);
  return number && is_strip_detid(*number) ? number : std::nullopt;
}

bool is_detid(const std::string& field) { return detid_in(field).has_value(); }
bool is_other_number(const std::string& field) { return field.find_first_of("0123456789") == 0 && !is_detid(field); }

/// Whether a line is the first row, perhaps a mistyped one, and not a title.
bool is_data(const Row& row) {
  if (is_detid(row[0]) || (is_other_number(row[0]) && (row.size() == 1 || row[0].size() >= 8) &&
                           row[0].find_first_of("-/:") == std::string::npos))
    return true;
  return row.size() > 1 && std::ranges::any_of(row, is_detid) && row[0].find_first_not_of("0123456789") != 0;
}

bool names(const Row& heading, std::string_view name) {
  return std::ranges::any_of(heading, [&](const std::string& cell) { return lower_case(cell) == name; });
}

/// A row with a state has other numbers too. In a plain list they may be strips, and are refused.
void mark_row(const TextTable& table, const Row& row, bool has_states, Findings& findings) {
  const auto other = std::ranges::find_if(row, is_other_number);
  if (std::ranges::none_of(row, is_detid) || (!has_states && other != row.end())) {
    table.fail(
        fmt::format("'{}' is not the detid of a strip module, with all its digits; put remarks after a #, and "
                    "bad strips in a file of their own",
                    has_states || other == row.end() ? row[0] : *other));
  }
  for (const std::string& field : row) {
    if (!is_detid(field)) continue;
    findings.mark_module(*detid_in(field));
    if (has_states) return;
  }
}

}  // namespace

bool read_module_list(const std::string& path, Findings& findings) {
  TextTable table(path);
  Row heading;
  Row row = table.next_row();
  // Below a plain heading there are no more titles, so a mistyped first row cannot pass for one.
  const auto is_first_row = [&] {
    return is_data(row) || ((heading.size() == 1 || names(heading, "state")) && !names(row, "detid"));
  };
  for (; !row.empty() && !is_first_row(); row = table.next_row()) {
    if (names(row, "detid")) heading = row;
  }
  if (heading.size() > 1 && (names(heading, "strip") || names(heading, "istrip") || names(heading, "apv")))
    return false;
  const bool has_states = names(heading, "state");
  if (!has_states && (row.empty() ? heading.size() != 1 : row.size() > 1 && is_other_number(row[1]))) return false;

  findings.mark_none();
  try {
    for (; !row.empty(); row = table.next_row()) {
      if (row != heading) mark_row(table, row, has_states, findings);
    }
  } catch (const WrongValue& wrong) {
    table.fail(wrong.what());
  }
  return true;
}

}  // namespace stripunpack::dumps
