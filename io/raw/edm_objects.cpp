#include "io/raw/edm_objects.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace stripunpack::edm {
namespace {

/// A part of `label` that is missing or empty matches anything.
bool matches(const InputTag& tag, std::string_view label) {
  for (const std::string* part : {&tag.label, &tag.instance, &tag.process}) {
    const std::string_view wanted = label.substr(0, label.find(':'));
    if (!wanted.empty() && wanted != *part) return false;
    label.remove_prefix(std::min(wanted.size() + 1, label.size()));
  }
  return label.empty();
}

}  // namespace

UnknownLayout::UnknownLayout(std::string_view place, std::string_view name, std::string_view how)
    : FileError(fmt::format("{}: {} is stored in {} that this program does not read", place, name, how)) {}

std::uint16_t read_version(ObjectReader& reader, std::string_view name, std::initializer_list<std::uint16_t> known) {
  const std::uint16_t version = reader.version();
  if (std::ranges::count(known, version) == 0)
    throw UnknownLayout(reader.place(), name, fmt::format("a version, {},", version));
  return version;
}

// CMSSW gave its classes no versions until 2011. Such files have 0, or 1 once a newer ROOT has copied them.
FedSlots open_collection(ObjectReader reader) {
  constexpr std::uint16_t member_wise = 0x4000;
  ObjectReader collection = reader.counted();
  read_version(collection, "FEDRawDataCollection", {0, 1, 10, 11});
  const bool has_empty_base = collection.object().rest().empty();
  ObjectReader vector = collection.counted();
  if (!has_empty_base || (vector.version() & member_wise) == 0)
    throw UnknownLayout(reader.place(), "FEDRawDataCollection");
  read_version(vector, "FEDRawData", {0, 1, 10});
  const auto count = vector.number<std::uint32_t>();
  const ObjectReader column = count == 0 ? vector : vector.object();
  if (count != 0 && !vector.rest().empty()) throw UnknownLayout(reader.place(), "FEDRawData");
  return {count, column};
}

std::vector<FedData> read_feds(FedSlots slots) {
  constexpr std::uint32_t most_slots = 1U << 16U;
  auto& [count, column] = slots;
  if (count > most_slots) column.fail(fmt::format("the collection claims {} FED ids", count));
  std::vector<FedData> feds;
  for (std::uint32_t id = 0; id < count; ++id) {
    const auto bytes = column.bytes(column.number<std::uint32_t>());
    if (!bytes.empty()) feds.push_back({id, bytes});
  }
  if (count != 0 && !column.rest().empty()) column.fail("the collection does not end with its last FED");
  return feds;
}

Auxiliary read_auxiliary(ObjectReader members) {
  members.counted();  // the process history
  ObjectReader numbers = members.counted();
  read_version(numbers, "edm::EventID", {0, 1, 3, 10, 11, 12});
  // Up to CMSSW 3_1 the id has no lumi section, which comes after the time. The event number grew to 64 bits later.
  const std::size_t id_bytes = numbers.rest().size();
  if (id_bytes != 8 && id_bytes != 12 && id_bytes != 16) throw UnknownLayout(members.place(), "edm::EventID");
  const bool has_lumi = id_bytes != 8;
  EventId id{.run = numbers.number<std::uint32_t>()};
  if (has_lumi) id.lumi = numbers.number<std::uint32_t>();
  id.event = id_bytes == 16 ? numbers.number<std::uint64_t>() : numbers.number<std::uint32_t>();
  members.counted();  // the process
  const std::size_t time_bytes = members.object().rest().size();
  const auto separate_lumi = members.number<std::uint32_t>();
  if (id.lumi == 0) id.lumi = separate_lumi;
  const bool is_simulated = members.number<std::uint8_t>() == 0;
  // The type of experiment, the bunch crossing, the orbit and the fill follow. Older files may lack some of them.
  if (time_bytes != 8 || (has_lumi && members.rest().size() != 16))
    throw UnknownLayout(members.place(), "edm::EventAuxiliary");
  return {id, is_simulated};
}

InputTag choose_collection(std::span<const InputTag> tags, const std::string& label, const std::string& file,
                           bool has_newer_product) {
  if (tags.empty()) {
    throw FileError(file + ": there is no FEDRawDataCollection in this file" +
                    (has_newer_product ? "; it has a RawDataBuffer, which this program does not read" : ""));
  }
  std::vector<std::string> names;
  std::vector<InputTag> found;
  for (const InputTag& tag : tags) {
    names.push_back(tag.text());
    if (matches(tag, label)) found.push_back(tag);
  }
  if (found.size() == 1) return found.front();
  throw ConfigError(fmt::format("{}: {} FEDRawDataCollection{}; choose one with --label: {}", file,
                                found.empty() ? "there is no" : "there is more than one",
                                label.empty() ? "" : " labelled '" + label + "'", fmt::join(names, ", ")));
}

}  // namespace stripunpack::edm
