#include <fmt/core.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "io/raw/formats.hpp"
#include "io/raw/frd.hpp"

namespace stripunpack {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr unsigned oldest_version = 2;
constexpr unsigned newest_version = 6;
/// Version 2 has a table with the size of each FED id, and no checksum.
constexpr std::size_t table_offset = 16;
constexpr std::size_t table_feds = 1024;
constexpr std::array<std::size_t, newest_version + 1> header_bytes{0,  0, table_offset + (4 * table_feds), 28, 32,
                                                                   24, 24};

/// An event header of any version.
struct ParsedHeader {
  unsigned version;
  bool is_simulated;
  EventId id;
  std::uint64_t payload_bytes = 0;
  std::uint64_t padding_bytes = 0;
  std::uint32_t checksum = 0;
  std::vector<std::uint32_t> table;
};

ParsedHeader parse_header(Bytes bytes) {
  const auto word = [&](std::size_t offset) { return load<std::uint32_t>(bytes, offset); };
  const auto newest = load<frd::EventHeader>(bytes, 0);
  ParsedHeader header{.version = newest.version,
                      .is_simulated = (newest.flags & frd::simulated_flag) != 0,
                      .id = {.run = newest.run, .lumi = newest.lumi, .event = newest.event}};
  if (header.version == 2) {
    for (std::size_t id = 0; id < table_feds; ++id) header.table.push_back(word(table_offset + (4 * id)));
    header.payload_bytes = std::accumulate(header.table.begin(), header.table.end(), std::uint64_t{0});
  } else if (header.version <= 4) {
    if (header.version == 4) header.id.event = load<std::uint64_t>(bytes, 12);
    header.payload_bytes = word(bytes.size() - 12);
    header.padding_bytes = word(bytes.size() - 8);
    header.checksum = word(bytes.size() - 4);
  } else {
    header.payload_bytes = newest.payload_bytes;
    header.checksum = newest.crc32c;
  }
  return header;
}

EventData split_by_table(const ParsedHeader& header, Bytes payload) {
  EventData event;
  for (std::uint32_t id = 0; id < table_feds; ++id) {
    if (header.table[id] != 0) event.feds.push_back({id, payload.first(header.table[id])});
    payload = payload.subspan(header.table[id]);
  }
  return event;
}

EventData read_event(const ParsedHeader& header, Bytes payload, const std::string& place) {
  const bool has_right_checksum =
      header.checksum == (header.version >= 5 ? frd::crc32c(payload) : isal_adler32(1, payload.data(), payload.size()));
  EventData event;
  event.feds.reserve(1024);
  while (const auto fragment = frd::last_fragment(payload)) {
    event.feds.push_back(*fragment);
    payload = payload.first(payload.size() - fragment->bytes.size());
  }
  std::ranges::reverse(event.feds);
  // A damaged event gets its number too, so that messages and selections mean the same event as for a sound file.
  event.number = frd::tcds_number(event.feds, header.id);

  const auto describe = [&](std::string_view problem) {
    EventId id = header.id;
    id.event = event.number.value_or(id.event);
    return fmt::format("{}: event {} {}", place, name_of(id), problem);
  };
  if (!has_right_checksum)
    return {.damage = describe("has a wrong checksum, and is skipped"), .is_lost = true, .number = event.number};
  if (!payload.empty()) {
    event.damage = describe(fmt::format(
        "has a trailer with an impossible length; the FEDs in its first {} bytes are lost", payload.size()));
  }
  return event;
}

/// FRD with event headers of versions 2 to 6, with or without a file header. Checksums are verified.
class FrdFile final : public EventFile {
 public:
  FrdFile(ByteSource source, ReadOptions options) : source_(std::move(source)), options_(std::move(options)) {
    if (source_.has_text(0, "RAW_")) read_file_header();
  }

  std::optional<StoredEvent> next() override {
    const std::uint64_t offset = offset_;
    const Bytes start = source_.peek(offset, sizeof(frd::EventHeader));
    if (start.empty()) {
      // An interrupted writer leaves the counts too low, which is no fault. If both are too high, the file is cut.
      if (stated_events_ <= events_ || stated_bytes_ <= offset) return std::nullopt;
      source_.fail(offset, fmt::format("the file is cut short, after {} of its {} events", events_, stated_events_));
    }
    constexpr std::string_view cut = "the file is cut short, inside an event header";
    if (start.size() < sizeof(std::uint32_t)) source_.fail(offset, cut);
    // Before version 6 the flags were the upper half of the version.
    const auto word = load<std::uint32_t>(start, 0);
    const unsigned version = load<std::uint16_t>(start, 0) >= newest_version ? load<std::uint16_t>(start, 0) : word;
    if (version < oldest_version || version > newest_version)
      source_.fail(offset, fmt::format("the FRD event header has version {}; this program reads 2 to 6", version));
    if (!source_.has(offset, header_bytes[version])) source_.fail(offset, cut);

    const ParsedHeader header = parse_header(source_.peek(offset, header_bytes[version]));
    const std::uint64_t begin = offset + header_bytes[version];
    const std::uint64_t bytes = header.payload_bytes + header.padding_bytes;
    options_.check_size(bytes, [&] { return source_.place(offset); });
    if (!source_.has(begin, bytes))
      source_.fail(offset, fmt::format("the file is cut short, inside an event of {} bytes", bytes));
    offset_ = begin + bytes;
    event_version_ = version;
    ++events_;

    const auto read = [header, read_bytes = source_.take(begin, header.payload_bytes),
                       place = source_.place(offset)](std::span<std::uint8_t> room) {
      if (header.version == 2) return split_by_table(header, read_bytes(room.subspan(headroom)));
      return read_event(header, read_bytes(room), place);
    };
    return StoredEvent{.id = header.id,
                       .bytes = header.payload_bytes + (version == 2 ? headroom : 0),
                       .read = read,
                       .has_short_number = version != 4,
                       .is_simulated = header.is_simulated,
                       .may_be_renumbered = version != 2};
  }

  std::string describe() const override {
    return fmt::format("FRD{}, {}", event_version_ == 0 ? "" : fmt::format(" version {}", event_version_),
                       file_version_ == 0 ? "no file header" : fmt::format("file header version {}", file_version_));
  }

 private:
  void read_file_header() {
    const bool is_second = source_.has_text(4, "0002");
    const std::size_t least_bytes = is_second ? 32 : 24;
    if (!source_.has(0, least_bytes)) source_.fail(0, "the file is cut short, inside its header");
    if (!is_second && !source_.has_text(4, "0001")) source_.fail(4, "the FRD file header is neither version 1 nor 2");
    const Bytes header = source_.peek(0, least_bytes);
    file_version_ = is_second ? 2 : 1;
    offset_ = load<std::uint16_t>(header, 8);
    stated_events_ = is_second ? load<std::uint32_t>(header, 12) : load<std::uint16_t>(header, 10);
    stated_bytes_ = load<std::uint64_t>(header, least_bytes - 8);
    if (offset_ < least_bytes || !source_.has(0, offset_))
      source_.fail(8, fmt::format("the file header cannot have {} bytes", offset_));
  }

  ByteSource source_;
  ReadOptions options_;
  std::uint64_t offset_ = 0;
  std::uint64_t events_ = 0;
  unsigned event_version_ = 0;

  /// From the file header; 0 without one.
  unsigned file_version_ = 0;
  std::uint64_t stated_events_ = 0;
  std::uint64_t stated_bytes_ = 0;
};

}  // namespace

// Some future versions count as FRD too, so that the error can name the version.
bool is_frd_file(ByteSource& source) {
  const unsigned version = source.has(0, 2) ? load<std::uint16_t>(source.peek(0, 2), 0) : 0;
  return source.has_text(0, "RAW_") || (version >= oldest_version && version <= 2 * newest_version);
}

std::unique_ptr<EventFile> open_frd_file(ByteSource source, const ReadOptions& options) {
  return std::make_unique<FrdFile>(std::move(source), options);
}

}  // namespace stripunpack
