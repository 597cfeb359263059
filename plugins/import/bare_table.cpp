#include "plugins/import/bare_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "dataformats/detid.hpp"
#include "support/text_table.hpp"

namespace stripunpack::dumps {
namespace {

constexpr float nominal_tick_height = 640;
/// Gains are near 1.
constexpr float highest_gain = 10;

/// Data end in two numbers, and so does a title with a date.
bool ends_like_data(const Words& line, const std::vector<std::string>& fields) {
  return line.size() >= 2 && line.is_real(line.size() - 2) && line.is_real(line.size() - 1) &&
         std::ranges::none_of(fields, is_date_or_time);
}

bool names_several_strips(std::string_view column) {
  return std::ranges::any_of(std::array{"first", "last", "count", "range", "length", "strips", "apv"},
                             [&](const char* part) { return column.find(part) != std::string_view::npos; });
}

}  // namespace

bool BareTable::read(const Words& line, const std::vector<std::string>& fields) {
  if (line.is_integer(0) && is_strip_detid(line.integer(0, "detid"))) {
    read_data(line.integer(0, "detid"), line);
    return true;
  }
  if (ends_like_data(line, fields))
    throw WrongValue(fmt::format("the line begins with '{}', which is not the detid of a strip module", line[0]));
  check_heading(line);
  return false;
}

void BareTable::check_heading(const Words& line) const {
  if (line[0] != "detid") return;
  if (line[1] == "flag" || line[1] == "height")
    throw WrongValue("the columns must be `detid strip flag` or `detid apv height`, in that order");
  if (role_ == Role::bad && (names_several_strips(line[1]) || names_several_strips(line[2])))
    throw WrongValue("the columns must be `detid strip flag`, with a line for each bad strip");
}

void BareTable::require_plausible() const {
  if (highest_tick_ <= 0 || highest_tick_ > highest_gain) return;
  throw WrongValue(fmt::format(
      "three columns are read as `detid apv height`, with heights near {}, and none is above {}; give gains as a detid "
      "and its 4 or 6 values",
      nominal_tick_height, highest_tick_));
}

void BareTable::read_data(std::int64_t detid, const Words& line) {
  if (role_ == Role::bad) {
    if (line.size() != 3) throw WrongValue("a list of bad strips has `detid strip flag`");
    if (line.integer(1, "strip") == 0) throw WrongValue("a list of bad strips counts them from 1, and this is strip 0");
    findings_.mark_strips(detid, line.integer(1, "strip") - 1, 1);
  } else if (line.size() == 3 && role_ == Role::g1) {
    read_tick_mark(detid, line);
  } else if (line.size() == 5 || line.size() == 7) {
    for (std::size_t apv = 0; apv + 1 < line.size(); ++apv)
      findings_.set_gain(Findings::gain_of(role_), detid, apv, line.real(apv + 1, "gain"));
  } else {
    throw WrongValue("expected a detid and 4 or 6 gains, or for G1 `detid apv height`; decimals need a point");
  }
}

/// Tick marks number the APVs of a small module 0, 1, 4 and 5.
void BareTable::read_tick_mark(std::int64_t detid, const Words& line) {
  const std::int64_t apv = line.integer(1, "APV");
  const bool is_small = pairs_of(detid) == 2;
  if (is_small && apv / 2 == 1)
    throw WrongValue(fmt::format("detid {} has the APVs 0, 1, 4 and 5, and no {}", detid, apv));
  const float height = line.real(2, "height");
  highest_tick_ = std::max(highest_tick_, height);
  findings_.set_gain(Findings::Gain::g1, detid, is_small && apv >= 4 ? apv - 2 : apv, height / nominal_tick_height);
}

}  // namespace stripunpack::dumps
