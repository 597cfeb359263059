#include "plugins/replay/edm_objects.hpp"

#include <fmt/format.h>

namespace stripunpack::edm {
namespace {

/// What `label` leaves out, or leaves empty, may be anything.
bool matches(const Tag& tag, std::string_view label) {
  for (const std::string* part : {&tag.label, &tag.instance, &tag.process}) {
    const std::string_view wanted = label.substr(0, label.find(':'));
    if (!wanted.empty() && wanted != *part) return false;
    label.remove_prefix(std::min(wanted.size() + 1, label.size()));
  }
  return label.empty();
}

}  // namespace

std::vector<FedData> read_collection(ObjectReader& reader) {
  constexpr std::uint32_t most_slots = 1U << 16U;
  ObjectReader collection = reader.object();
  collection.counted();  // an empty base class
  ObjectReader vector = collection.object();
  vector.version();  // of its elements
  const auto slots = vector.number<std::uint32_t>();
  if (slots > most_slots) vector.fail(fmt::format("the collection claims {} FED ids", slots));
  if (slots == 0) return {};
  ObjectReader column = vector.object();
  std::vector<FedData> feds;
  for (std::uint32_t id = 0; id < slots; ++id) {
    const auto bytes = column.bytes(column.number<std::uint32_t>());
    if (!bytes.empty()) feds.push_back({id, bytes});
  }
  if (!column.rest().empty()) column.fail("the collection does not end with its last FED");
  return feds;
}

Auxiliary read_auxiliary(ObjectReader members) {
  members.counted();  // the process history
  ObjectReader numbers = members.object();
  EventId id{.run = numbers.number<std::uint32_t>(), .lumi = numbers.number<std::uint32_t>()};
  id.event = numbers.rest().size() == 4 ? numbers.number<std::uint32_t>() : numbers.number<std::uint64_t>();
  members.counted();                // the process
  members.counted();                // the time
  members.number<std::uint32_t>();  // where the lumi section once was
  return {id, members.number<std::uint8_t>() == 0};
}

Tag choose_collection(std::span<const Tag> tags, const std::string& label, const std::string& file,
                      bool has_newer_product) {
  if (tags.empty()) {
    throw FileError(file + ": there is no FEDRawDataCollection in this file" +
                    (has_newer_product ? "; it has a RawDataBuffer, which this program does not read" : ""));
  }
  std::vector<std::string> names;
  std::vector<Tag> found;
  for (const Tag& tag : tags) {
    names.push_back(tag.text());
    if (matches(tag, label)) found.push_back(tag);
  }
  if (found.size() == 1) return found.front();
  throw ConfigError(fmt::format("{}: {} FEDRawDataCollection{}; choose one with --label: {}", file,
                                found.empty() ? "there is no" : "there is more than one",
                                label.empty() ? "" : " labelled '" + label + "'", fmt::join(names, ", ")));
}

}  // namespace stripunpack::edm
