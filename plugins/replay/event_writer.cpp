#include "plugins/replay/event_writer.hpp"

#include <fmt/core.h>

#include "plugins/replay/frd.hpp"
#include "plugins/replay/toy_file.hpp"
#include "support/errors.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace stripunpack {

bool EventWriter::writes_frd(const std::string& path) { return !lower_case(path).ends_with(".bin"); }

void EventWriter::write(const EventId& id, std::span<const FedData> feds, bool is_simulated) {
  if (is_frd_) {
    write_frd(id, feds, is_simulated);
  } else {
    write_toy(feds);
  }
}

void EventWriter::write_frd(const EventId& id, std::span<const FedData> feds, bool is_simulated) {
  frd::EventHeader header{.version = 6,
                          .flags = is_simulated ? frd::simulated_flag : std::uint16_t{0},
                          .run = id.run,
                          .lumi = id.lumi,
                          .event = static_cast<std::uint32_t>(id.event)};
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
  if (id.event != header.event && frd::long_number(feds, header.event) != id.event &&
      !std::exchange(has_shortened_a_number_, true)) {
    log::warn(fmt::format("{}: FRD keeps only the low 32 bits of event numbers, so that {} becomes {}", file_.path(),
                          id.event, header.event));
  }
  file_.write(&header, sizeof header);
  for (const FedData& fed : feds) file_.write(fed.bytes.data(), fed.bytes.size());
}

void EventWriter::write_toy(std::span<const FedData> feds) {
  file_.write(&ToyFile::event_marker, sizeof ToyFile::event_marker);
  for (const FedData& fed : feds) {
    const std::uint64_t size = fed.bytes.size();
    const auto id = static_cast<std::int32_t>(fed.id);
    file_.write(&size, sizeof size);
    file_.write(&id, sizeof id);
    file_.write(fed.bytes.data(), size);
  }
}

}  // namespace stripunpack
