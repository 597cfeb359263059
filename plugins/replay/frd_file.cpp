#include "plugins/replay/frd_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plugins/replay/frd.hpp"

namespace stripunpack {
namespace {

/// The file header's counts are not used, because an interrupted writer leaves them wrong.
std::uint64_t find_first_event(const InputFile& file) {
  constexpr std::uint64_t size_offset = 8;
  constexpr std::uint64_t least_bytes = 24;
  if (!file.starts_with("RAW_")) return 0;
  if (!file.has(0, least_bytes)) file.fail(0, "the file is cut short, inside its header");
  if (!file.starts_with("RAW_0001") && !file.starts_with("RAW_0002"))
    file.fail(4, "the FRD file header is neither version 1 nor 2");
  const auto bytes = file.read<std::uint16_t>(size_offset);
  if (bytes < least_bytes || !file.has(0, bytes))
    file.fail(size_offset, fmt::format("the file header cannot have {} bytes", bytes));
  return bytes;
}

EventData read_event(const InputFile& file, std::uint64_t offset, const frd::EventHeader& header,
                     std::span<std::uint8_t> payload) {
  file.read(offset + sizeof header, payload);
  const auto describe = [&](std::string_view problem) {
    return fmt::format("{}: offset {}: event {}:{}:{} {}", file.path(), offset, header.run, header.lumi, header.event,
                       problem);
  };
  if (frd::crc32c(payload) != header.crc32c)
    return {.damage = describe("has a wrong checksum, and is skipped"), .is_lost = true};

  EventData event;
  event.feds.reserve(1024);
  while (const auto fragment = frd::last_fragment(payload)) {
    event.feds.push_back(*fragment);
    payload = payload.first(payload.size() - fragment->bytes.size());
  }
  std::ranges::reverse(event.feds);
  if (!payload.empty()) {
    event.damage = describe(fmt::format(
        "has a trailer with an impossible length; the FEDs in its first {} bytes are lost", payload.size()));
  }
  return event;
}

}  // namespace

bool FrdFile::recognises(const InputFile& file) {
  const int version = file.has(0, sizeof(std::uint16_t)) ? file.read<std::uint16_t>(0) : 0;
  return file.starts_with("RAW_") || (version >= 2 && version <= 6);
}

FrdFile::FrdFile(std::shared_ptr<const InputFile> file) : file_(std::move(file)), offset_(find_first_event(*file_)) {}

std::optional<StoredEvent> FrdFile::next() {
  if (offset_ == file_->size()) return std::nullopt;
  const std::uint64_t offset = offset_;
  if (!file_->has(offset, sizeof(frd::EventHeader)))
    file_->fail(offset, "the file is cut short, inside an event header");
  const auto header = file_->read<frd::EventHeader>(offset);
  if (header.version != 5 && header.version != 6) {
    file_->fail(offset, fmt::format("the FRD event header has version {}; this program reads 5 and 6", header.version));
  }
  if (header.payload_bytes > max_event_bytes) {
    file_->fail(offset, fmt::format("an event of {} bytes is past the limit of {} MiB", header.payload_bytes,
                                    max_event_bytes >> 20U));
  }
  if (!file_->has(offset + sizeof header, header.payload_bytes)) {
    file_->fail(offset, fmt::format("the file is cut short, inside an event of {} bytes", header.payload_bytes));
  }
  offset_ += sizeof header + header.payload_bytes;
  return StoredEvent{{.run = header.run, .lumi = header.lumi, .event = header.event},
                     header.payload_bytes,
                     [file = file_, offset, header](std::span<std::uint8_t> room) {
                       return read_event(*file, offset, header, room.first(header.payload_bytes));
                     }};
}

}  // namespace stripunpack
