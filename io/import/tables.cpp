#include <fmt/core.h>

#include "dataformats/detid.hpp"
#include "io/conditions/formats.hpp"
#include "io/import/readers.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace stripunpack::dumps {
namespace {

constexpr float nominal_tick_height = 640;

std::int64_t detid_in(const NumberTable& table, std::size_t column) {
  const std::int64_t detid = table.whole(column, "detid");
  if (!is_strip_detid(detid)) table.fail(fmt::format("{} is not the detid of a strip module", detid));
  return detid;
}

/// Calls `visit(detid, index, the column of the value)` for each row of a table with these three columns.
template <class Visit>
void for_each_row(NumberTable& table, const std::string& index, const std::string& value, Visit visit) {
  const auto columns = table.columns({"detid", index, value});
  for (; table.has_row(); table.next_row()) {
    table.require_no_surplus(columns.size());
    visit(detid_in(table, columns[0]), table.whole(columns[1], index), columns[2]);
  }
}

/// Reads noise or pedestals from a table with a row for each strip, or for each FED channel.
void read_strip_values(NumberTable& table, Role role, Findings& findings) {
  const std::string quantity = role == Role::noise ? "noise" : "pedestal";
  if (table.size() < strips_per_channel && (table.has("detid") || (!table.has("fed") && table.size() <= 4))) {
    for_each_row(table, table.has("istrip") ? "istrip" : "strip", quantity, [&](auto detid, auto strip, auto column) {
      findings.set_strip(role, detid, strip, table.real(column, quantity));
    });
  } else {
    read_channel_table(table, quantity, [&](std::int64_t fed, std::int64_t channel, std::span<const float> values) {
      findings.set_channel(role, fed, channel, values);
    });
  }
}

/// Reads a row for each module, with the gains of its 4 or 6 APVs.
void read_module_gains(NumberTable& table, Findings::Gain kind, Findings& findings) {
  auto gains = table.numbered_columns(4, 'g');
  const bool is_by_place = gains.empty();
  const std::size_t key =
      is_by_place ? table.columns({"detid", "first gain", "second gain", "..."})[0] : table.columns({"detid"})[0];
  if (is_by_place) gains = {1, 2, 3, 4, 5, 6};
  for (; table.has_row(); table.next_row()) {
    const std::int64_t detid = detid_in(table, key);
    const std::size_t apvs = pairs_of(detid) * apvs_per_channel;
    if (is_by_place ? table.size() != apvs + 1 : gains.size() < apvs) {
      table.fail(
          fmt::format("detid {} needs {} gains, or a line for each APV; decimals need a point, and further "
                      "columns a heading",
                      detid, apvs));
    }
    table.require_no_surplus(apvs + 1);
    for (std::size_t apv = 0; apv < apvs; ++apv) findings.set_gain(kind, detid, apv, table.real(gains[apv], "gain"));
  }
}

void read_gains(NumberTable& table, Role role, Findings& findings) {
  const Findings::Gain kind = Findings::gain_of(role);
  if (!table.has("apv") && table.size() > 4) {
    read_module_gains(table, kind, findings);
    return;
  }
  std::string value = role == Role::g1 ? "g1" : "g2";
  if (!table.has(value)) value = role == Role::g1 && (table.has("height") || !table.has("gain")) ? "height" : "gain";
  for_each_row(table, "apv", value, [&](std::int64_t detid, std::int64_t apv, std::size_t column) {
    const bool is_tick = value == "height";
    if (pairs_of(detid) == 2 && apv / 2 == (is_tick ? 1 : 2)) {
      table.fail(fmt::format("detid {} has the APVs {}, and no {}", detid,
                             is_tick ? "0, 1, 4 and 5 in tick marks" : "0 to 3", apv));
    }
    const float number = table.real(column, value);
    findings.set_gain(kind, detid, pairs_of(detid) == 2 && apv >= 4 ? apv - 2 : apv,
                      is_tick ? number / nominal_tick_height : number);
  });
}

/// CMSSW's list counts strips from 1, and its flag tells why a strip is bad. CMSSW's tree has `istrip`, from 0, and
/// `isBad`, which tells whether it is.
void read_bad_strips(NumberTable& table, Findings& findings) {
  if (table.has("first") ? !table.has("flag") && !table.has("bad") : table.has("apv") && !table.has("strip"))
    table.fail("the columns must be `detid strip flag`, with a line for each bad strip");
  const std::string index = table.has("istrip") ? "istrip" : "strip";
  const std::string value = table.has("bad") ? "bad" : "flag";
  const bool has_value = table.has(value) || !table.has("detid") || !table.has(index);
  findings.mark_none();
  for_each_row(table, index, has_value ? value : index, [&](auto detid, std::int64_t strip, std::size_t column) {
    if (index == "strip" && strip <= 0)
      table.fail(fmt::format("a list of bad strips counts them from 1, and this is strip {}", strip));
    const std::string word = lower_case(table.cell(column));
    const bool is_set = word == "true" || (word != "false" && table.whole(column, "flag") != 0);
    if (is_set || value == "flag") findings.mark_strips(detid, index == "strip" ? strip - 1 : strip, 1);
  });
}

/// What a table without a flag holds. `Role::by_content` stands for a cabling.
Role role_by_heading(const NumberTable& table, const std::string& path) {
  if (table.has("pair")) return Role::by_content;
  if (table.has("noise") != table.has("pedestal")) return table.has("noise") ? Role::noise : Role::pedestals;
  if (table.has("noise") || table.size() > strips_per_channel)
    throw ConfigError(path + " has values of strips; say which to take with --noise or --pedestals");
  if (table.has("apv") || table.has("strip") || is_strip_detid(parse_integer(table.cell(0)).value_or(0)))
    throw ConfigError(path + " has numbers that could mean several things; give it with --g1, --g2 or --bad");
  return Role::by_content;
}

}  // namespace

bool read_table(const std::string& path, Role role, Findings& findings) {
  if (role == Role::bad && read_module_list(path, findings)) return true;
  NumberTable table(path);
  if (role == Role::by_content) role = role_by_heading(table, path);
  if (role == Role::by_content || !table.has_row()) return role != Role::by_content;
  try {
    if (role == Role::bad) {
      read_bad_strips(table, findings);
    } else if (role == Role::g1 || role == Role::g2) {
      read_gains(table, role, findings);
    } else {
      read_strip_values(table, role, findings);
    }
  } catch (const WrongValue& wrong) {
    table.fail(wrong.what());
  }
  return true;
}

}  // namespace stripunpack::dumps
