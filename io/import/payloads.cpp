#include "io/import/payloads.hpp"

#include <fmt/core.h>

#include <optional>

#include "io/import/archive.hpp"

namespace stripunpack::dumps {
namespace {

constexpr std::uint32_t unset = 0xFFFFFFFF;

bool is_set(std::uint32_t detid) { return detid != 0 && detid != unset; }

/// The part of a vector that belongs to a module or a FED.
struct Part {
  std::uint32_t owner;
  std::uint32_t begin;
  std::uint32_t end;
};

std::vector<Part> read_index(Archive& archive) {
  return archive.objects("index", 3, [&] {
    return Part{archive.number<std::uint32_t>(), archive.number<std::uint32_t>(), archive.number<std::uint32_t>()};
  });
}

/// Calls `visit(owner, values)`, and returns how often. The parts may not add up to more than the vector, which bounds
/// the work.
template <class T, class Visit>
std::size_t for_each_part(const std::vector<T>& values, const std::vector<Part>& parts, Visit visit) {
  std::size_t total = 0;
  std::size_t visited = 0;
  for (const auto& [owner, begin, end] : parts) {
    if (begin > end || end > values.size())
      throw WrongValue(fmt::format("the index gives {} the values {} to {} of {}", owner, begin, end, values.size()));
    total += end - begin;
    if (total > values.size()) throw WrongValue(fmt::format("the parts of the index overlap, at {}", owner));
    if (!is_set(owner)) continue;
    visit(owner, std::span(values).subspan(begin, end - begin));
    ++visited;
  }
  return visited;
}

/// A module's bytes are one big-endian number, whose lowest bits are strip 0.
template <class Byte>
std::size_t read_strips(Archive& archive, Role quantity, unsigned bits, Findings& findings) {
  const auto packed = archive.numbers<Byte>();
  std::vector<std::uint16_t> values;
  return for_each_part(packed, read_index(archive), [&](std::uint32_t detid, std::span<const Byte> bytes) {
    values.clear();
    std::uint32_t window = 0;
    unsigned filled = 0;
    for (std::size_t i = bytes.size(); i > 0; --i) {
      window |= std::uint32_t{static_cast<std::uint8_t>(bytes[i - 1])} << filled;
      filled += 8;
      if (filled < bits) continue;
      values.push_back(window & ((1U << bits) - 1));
      window >>= bits;
      filled -= bits;
    }
    findings.set_stored(quantity, detid, values);
  });
}

std::size_t read_gains(Archive& archive, Findings::Gain kind, Findings& findings) {
  const auto gains = archive.numbers<float>();
  const auto detids = archive.numbers<std::uint32_t>();
  const auto begins = archive.numbers<std::uint32_t>();
  const auto ends = archive.numbers<std::uint32_t>();
  if (begins.size() != detids.size() || ends.size() != detids.size())
    throw WrongValue("the vectors of the index differ in length");
  std::vector<Part> parts(detids.size());
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = {detids[i], begins[i], ends[i]};
  return for_each_part(gains, parts, [&](std::uint32_t detid, std::span<const float> values) {
    for (std::size_t apv = 0; apv < values.size(); ++apv) findings.set_gain(kind, detid, apv, values[apv]);
  });
}

std::size_t read_bad_strips(Archive& archive, Findings& findings) {
  findings.mark_none();
  const auto all = archive.numbers<std::uint32_t>();
  return for_each_part(all, read_index(archive), [&](std::uint32_t detid, std::span<const std::uint32_t> words) {
    // A word has 10 bits of the first strip, 10 of the length, and 12 of a flag that the clusterizer ignores.
    for (const std::uint32_t word : words) {
      const std::uint32_t first = word >> 22U;
      if (first < max_strips_per_module) findings.mark_strips(detid, first, word >> 12U & 0x3FFU);
    }
  });
}

std::size_t read_voltages(Archive& archive, Findings& findings) {
  findings.mark_none();
  const auto words = archive.numbers<std::uint32_t>();
  // The two low bits say which voltage is off.
  for (const std::uint32_t word : words) {
    if (is_set(word >> 2U)) findings.mark_module(word >> 2U);
  }
  return words.size();
}

/// Empty for a channel that is not in use.
std::optional<Connection> read_connection(Archive& archive) {
  const auto next = [&] { return archive.number<std::uint16_t>(); };
  const auto skip = [&](int members) {
    for (int i = 0; i < members; ++i) next();
  };
  skip(5);  // the path through the control ring
  const std::uint16_t apv0 = next();
  const std::uint16_t apv1 = next();
  archive.number<std::uint32_t>();  // the DCU id
  const auto detid = archive.number<std::uint32_t>();
  const std::uint16_t pairs = next();
  skip(2);  // the FED's crate and slot
  const std::uint16_t fed = next();
  const std::uint16_t channel = next();
  skip(5);  // the fibre's length, and which chips were found

  if (!is_set(detid) || fed == 0xFFFF || (pairs != 2 && pairs != 3)) return std::nullopt;
  const auto has_address = [&](int even) { return apv0 == even || apv1 == even + 1; };
  if (has_address(32)) return Connection{fed, channel, detid, 0};
  if (has_address(34) && pairs == 3) return Connection{fed, channel, detid, 1};
  if (has_address(36)) return Connection{fed, channel, detid, pairs - 1};
  return std::nullopt;
}

std::size_t read_cabling(Archive& archive, const std::string& place, Findings& findings) {
  const auto feds = archive.numbers<std::uint16_t>();
  const auto ranges = archive.objects(
      "pair", 2, [&] { return std::pair{archive.number<std::uint32_t>(), archive.number<std::uint32_t>()}; });
  const auto read_connections = [&] {
    return archive.objects("connection", 19, [&] { return read_connection(archive); });
  };
  const auto connected = read_connections();
  read_connections();  // modules that were detected, but reach no FED
  read_connections();  // modules that were not detected

  std::vector<Part> parts;
  for (const std::uint16_t fed : feds) {
    if (fed < first_fed_id || fed - first_fed_id >= ranges.size())
      throw WrongValue(fmt::format("FED {} is listed, but is not in the index", fed));
    const auto [begin, end] = ranges[fed - first_fed_id];
    if (begin != unset) parts.push_back({fed, begin, end});
  }
  return for_each_part(connected, parts, [&](std::uint32_t fed, std::span<const std::optional<Connection>> channels) {
    for (const auto& one : channels) {
      if (!one) continue;
      if (one->fed != fed) throw WrongValue(fmt::format("FED {} has a connection of FED {}", fed, one->fed));
      findings.connect(*one, fmt::format("{}: FED {} channel {}", place, fed, one->channel));
    }
  });
}

std::size_t read_run_info(Archive& archive, Findings& findings) {
  archive.number<std::int32_t>();  // the run
  for (int i = 0; i < 2; ++i) {    // its start and stop, each as a number and as text
    archive.number<std::int64_t>();
    archive.skip_string();
  }
  const auto feds = archive.numbers<std::int32_t>();
  for (int i = 0; i < 6; ++i) archive.number<float>();  // the magnet's current, as are the two vectors
  archive.numbers<float>();
  archive.numbers<float>();
  findings.mark_none();
  findings.feds_in_run = {feds.begin(), feds.end()};
  return feds.size();
}

std::size_t read_members(Record::Content content, Archive& archive, const std::string& place, Findings& findings) {
  using enum Record::Content;
  if (content == cabling) return read_cabling(archive, place, findings);
  if (content == noise) return read_strips<std::uint8_t>(archive, Role::noise, 9, findings);
  if (content == pedestals) return read_strips<std::int8_t>(archive, Role::pedestals, 10, findings);
  if (content == bad_strips) return read_bad_strips(archive, findings);
  if (content == voltages) return read_voltages(archive, findings);
  if (content == run_info) return read_run_info(archive, findings);
  return read_gains(archive, content == g1 ? Findings::Gain::g1 : Findings::Gain::g2, findings);
}

}  // namespace

std::string read_payload(const Record& record, std::span<const std::uint8_t> bytes, const std::string& place,
                         Findings& findings) {
  Archive archive(bytes);
  const std::size_t listed = read_members(record.content, archive, place, findings);
  archive.require_end();
  const bool lists_feds = record.content == Record::Content::cabling || record.content == Record::Content::run_info;
  return fmt::format("{} {}", listed, lists_feds ? "FEDs" : "modules");
}

}  // namespace stripunpack::dumps
