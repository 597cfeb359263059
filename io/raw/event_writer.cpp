#include "io/raw/event_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/raw/formats.hpp"
#include "io/raw/frd.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace stripunpack {

bool EventWriter::writes_frd(const std::string& path) { return !lower_case(path).ends_with(".bin"); }

void EventWriter::write(const EventId& id, std::span<const FedData> feds, bool is_simulated) {
  if (is_frd_) return write_frd(id, {feds.begin(), feds.end()}, is_simulated);
  file_.write(&toy_event_marker, sizeof toy_event_marker);
  for (const FedData& fed : feds) {
    const std::uint64_t size = fed.bytes.size();
    const auto fed_id = static_cast<std::int32_t>(fed.id);
    file_.write(&size, sizeof size);
    file_.write(&fed_id, sizeof fed_id);
    file_.write(fed.bytes.data(), size);
  }
}

void EventWriter::write_frd(const EventId& id, std::vector<FedData> feds, bool is_simulated) {
  frd::EventHeader header{.version = 6,
                          .flags = is_simulated ? frd::simulated_flag : std::uint16_t{0},
                          .run = id.run,
                          .lumi = id.lumi,
                          .event = static_cast<std::uint32_t>(id.event)};
  // The header has 32 bits for the event number. A longer one can only be kept in a TCDS fragment.
  std::vector<std::uint8_t> tcds;
  if (id.event != header.event && std::ranges::count(feds, frd::tcds_fed_id, &FedData::id) == 0) {
    tcds = frd::make_tcds_fragment(id);
    feds.push_back({frd::tcds_fed_id, tcds});
  }
  const std::uint64_t read_back = frd::tcds_number(feds, {.run = id.run, .event = header.event}).value_or(header.event);
  if (read_back != id.event) {
    throw ConfigError(
        fmt::format("{}: FRD cannot store event {}, whose TCDS fragment (FED {}) does not have that number: it would "
                    "be read as {}; --strips-only leaves the fragment out",
                    file_.path(), name_of(id), frd::tcds_fed_id, read_back));
  }
  for (const FedData& fed : feds) {
    const auto found = frd::last_fragment(fed.bytes);
    if (!found || found->id != fed.id || found->bytes.size() != fed.bytes.size()) {
      throw ConfigError(
          fmt::format("{}: FRD cannot store FED {} of event {}, which has no valid trailer or id, or is in VME order; "
                      "write a .bin file",
                      file_.path(), fed.id, name_of(id)));
    }
    header.payload_bytes += fed.bytes.size();
    header.crc32c = frd::crc32c(fed.bytes, header.crc32c);
  }
  file_.write(&header, sizeof header);
  for (const FedData& fed : feds) file_.write(fed.bytes.data(), fed.bytes.size());
}

}  // namespace stripunpack
