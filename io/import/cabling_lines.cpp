#include "io/import/cabling_lines.hpp"

#include <fmt/core.h>

#include "dataformats/detid.hpp"

namespace stripunpack::dumps {
namespace {

/// What CMSSW prints for a number that is not set.
constexpr std::int64_t unset16 = 0xFFFF;
constexpr std::int64_t unset32 = 0xFFFFFFFF;
constexpr std::int64_t not_yet_read = -1;

Words value_after(const Words& line, std::initializer_list<std::string_view> keywords) {
  if (const auto rest = line.after(keywords)) return *rest;
  throw WrongValue(fmt::format("the connection has no {}", *std::rbegin(keywords)));
}

/// Takes the FED and the channel from the numbers of crate, slot, FED, unit, input and channel.
Connection fed_end(const Words& numbers) {
  return {numbers.integer(2, "FED"), numbers.integer(5, "channel"), not_yet_read, 0};
}

/// Takes the detid that follows the DCU id. It ends its line, so too few digits mean that the file was cut there.
std::int64_t last_detid(const Words& ids) {
  const std::int64_t detid = ids.hexadecimal(1, "detid");
  if (detid != 0 && detid != unset32 && !is_strip_detid(detid) && ids[1].size() < std::string_view("0x12345678").size())
    throw WrongValue(fmt::format("the detid {} is cut short", ids[1]));
  return detid;
}

}  // namespace

bool CablingLines::read(const Words& line) {
  if (const auto key = line.after({"fedkey"}); key && key->is_integer(0) && (*key)[1] == "detid") {
    read_fed_key(line, *key);
  } else if (const auto brief = line.after({"fed", "cr", "sl", "id", "fe", "ch", "chan"})) {
    Connection connection = fed_end(*brief);
    connection.detid = last_detid(value_after(line, {"dcu", "detid"}));
    // This form counts from 1, so a pair that is not set shows as 65536, or as 0.
    const std::int64_t pair = value_after(line, {"pair"}).integer(0, "pair");
    connection.pair = pair == 0 || pair >= unset16 ? unset16 : pair - 1;
    connect(connection);
  } else if (const auto fed = line.after({"fedcrate", "fedslot", "fedid", "feunit", "fechan", "fedch"})) {
    require_whole();
    begun_ = fed_end(*fed);
  } else if (const auto ids = line.after({"dcuid", "detid"}); ids && begun_) {
    begun_->detid = ids->hexadecimal(1, "detid");
  } else if (const auto pair = line.after({"pairnumber", "npairs"}); pair && begun_) {
    if (begun_->detid == not_yet_read) require_whole();
    begun_->pair = pair->integer(1, "pair");
    connect(*std::exchange(begun_, std::nullopt));
  } else {
    return false;
  }
  return true;
}

void CablingLines::require_whole() const {
  if (!begun_) return;
  throw WrongValue(fmt::format("the connection of FED {} channel {} lacks its DetId or its pairNumber", begun_->fed,
                               begun_->channel));
}

void CablingLines::read_fed_key(const Words& line, const Words& key) {
  constexpr std::int64_t first_address = 32;
  const std::int64_t number = key.integer(0, "FED key");
  const std::int64_t unit = number >> 6 & 15;
  const std::int64_t input = number >> 2 & 15;
  if (unit < 1 || std::cmp_greater(unit, units_per_fed) || input < 1 || std::cmp_greater(input, channels_per_unit))
    throw WrongValue(fmt::format("the FED key {} names no channel", number));
  const std::int64_t address = value_after(line, {"apv"}).integer(0, "APV address");
  if (address < first_address || address > first_address + 5)
    throw WrongValue(fmt::format("the APV address {} is outside 32..37", address));
  // Units and inputs are numbered in the reverse order of the channels.
  const std::int64_t channel = channels_per_fed - ((channels_per_unit * (unit - 1)) + input);
  findings_.connect_laser(number >> 10, channel, key.integer(2, "detid"), ((address - first_address) / 2) + 1,
                          place_());
}

void CablingLines::connect(const Connection& connection) {
  if (connection.detid == 0 || connection.detid == unset32 || connection.fed == unset16 || connection.pair == unset16)
    return;
  findings_.connect(connection, place_());
}

}  // namespace stripunpack::dumps
