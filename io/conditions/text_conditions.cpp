#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "dataformats/fed_layout.hpp"
#include "io/conditions/formats.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

void require_rows(const NumberTable& table, std::string_view layout) {
  if (table.has_row()) return;
  table.fail(fmt::format("no line of `{}` has been found; logs and dumps go through `conditions import`", layout));
}

float pedestal_in(const NumberTable& table, std::size_t column) {
  const std::int64_t pedestal = table.whole(column, "pedestal");
  if (pedestal < 0 || pedestal > fed::adc_mask) table.fail(fmt::format("the pedestal {} is outside 0..1023", pedestal));
  return static_cast<float>(pedestal);
}

}  // namespace

ConditionsTables read_cabling_table(const std::string& path) {
  NumberTable table(path);
  require_rows(table, "fed channel detid pair");
  if (lower_case(table.cell(0)) == "fedkey") table.fail("FED keys go through `conditions import`");
  const auto columns = table.columns({"fed", "channel", "detid", "pair"});
  ConditionsTables tables{.origin = path};
  std::vector<std::size_t> lines;
  for (; table.has_row(); table.next_row()) {
    if (lines.size() == input_count)
      table.fail(fmt::format("there are more lines than the {} FED channels", input_count));
    tables.connections.push_back({table.whole(columns[0], "FED"), table.whole(columns[1], "channel"),
                                  table.whole(columns[2], "detid"), table.whole(columns[3], "pair")});
    lines.push_back(table.line());
  }
  tables.describe_row = [path, lines = std::move(lines)](std::size_t index) {
    return fmt::format("{}: line {}", path, lines[index]);
  };
  return tables;
}

void read_channel_table(NumberTable& table, const std::string& quantity,
                        const std::function<void(std::int64_t, std::int64_t, std::span<const float>)>& visit) {
  const auto keys = table.columns({"fed", "channel"});
  auto strips = table.numbered_columns(strips_per_channel, quantity[0]);
  const bool is_by_place = strips.size() != strips_per_channel;
  if (is_by_place) {
    strips.resize(strips_per_channel);
    std::iota(strips.begin(), strips.end(), std::ranges::max(keys) + 1);
  }
  std::vector<bool> seen(input_count);
  for (; table.has_row(); table.next_row()) {
    const std::int64_t fed_id = table.whole(keys[0], "FED");
    const std::int64_t channel = table.whole(keys[1], "channel");
    const std::string name = fmt::format("FED {} channel {}", fed_id, channel);
    if (!is_strip_fed(fed_id) || channel < 0 || channel >= channels_per_fed) table.fail("there is no " + name);
    if (seen[input_of(fed_id, channel)]) table.fail(name + " is a duplicate");
    seen[input_of(fed_id, channel)] = true;
    if (is_by_place && table.size() != strips.back() + 1) {
      table.fail(fmt::format("{} has {} values, not {}; decimals need a point, and further columns a heading", name,
                             table.size() - strips.front(), strips_per_channel));
    }
    table.require_no_surplus(strips.back() + 1);
    std::array<float, strips_per_channel> values{};
    std::ranges::transform(strips, values.begin(), [&](std::size_t column) {
      return quantity == "pedestal" ? pedestal_in(table, column) : table.real(column, quantity);
    });
    visit(fed_id, channel, values);
  }
}

void read_pedestal_table(const std::string& path, ConditionsTables& tables) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> rows;
  for (std::size_t i = 0; i < tables.connections.size(); ++i)
    rows[{tables.connections[i].fed, tables.connections[i].channel}] = i;
  tables.pedestals.resize(tables.connections.size() * strips_per_channel, ConditionsTables::no_pedestal);

  NumberTable table(path);
  require_rows(table, "fed channel p0,p1,...,p255");
  read_channel_table(table, "pedestal", [&](std::int64_t fed_id, std::int64_t channel, std::span<const float> values) {
    if (const auto row = rows.find({fed_id, channel}); row != rows.end())
      std::ranges::copy(values, &tables.pedestals[row->second * strips_per_channel]);
  });
}

}  // namespace stripunpack
