// The readers of raw events. A file and a pipe must give the same events, and each FED must arrive whole in its batch.
// The input has three flags (name a label, go by content, repair the checksums), and then the file.

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <map>

#include "dataformats/raw_event_builder.hpp"
#include "io/raw/frd.hpp"
#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "tests/fuzz/targets.hpp"

namespace stripunpack::fuzz {
namespace {

using File = std::span<std::uint8_t>;
using Format = ReadOptions::Format;

/// 0 past the end.
template <class T = std::uint32_t>
std::size_t field(File file, std::size_t offset) {
  return offset + sizeof(T) <= file.size() ? load<T>(file, offset) : 0;
}

std::uint32_t adler_of(File bytes) { return adler32_z(1, bytes.data(), bytes.size()); }

void repair_frd(File file) {
  for (std::size_t offset = field<char>(file, 0) == 'R' ? field<std::uint16_t>(file, 8) : 0;;) {
    const std::size_t version = field<std::uint16_t>(file, offset);
    if (version < 3) return;
    const bool is_old = version < 5;
    const std::size_t begin = offset + (is_old ? 16 + (4 * version) : sizeof(frd::EventHeader));
    const std::size_t size = field(file, begin - (is_old ? 12 : 8));
    if (begin + size > file.size()) return;
    const File payload = file.subspan(begin, size);
    store(file, begin - 4, is_old ? adler_of(payload) : frd::crc32c(payload));
    offset = begin + size + (is_old ? field(file, begin - 8) : 0);
  }
}

void repair_streamer(File file) {
  for (std::size_t offset = 0; field(file, offset + 1) != 0; offset += field(file, offset + 1)) {
    const std::size_t l1_bits = offset + 34;
    const std::size_t hlt_bits = l1_bits + 4 + ((field(file, l1_bits) + 7) / 8);
    const std::size_t checksum = hlt_bits + 4 + ((field(file, hlt_bits) + 3) / 4);
    const std::size_t body = checksum + 5 + field<std::uint8_t>(file, checksum + 4) + 4;
    const std::size_t size = field(file, body - 4);
    if (file[offset] == 2 && body + size <= file.size()) store(file, checksum, adler_of(file.subspan(body, size)));
  }
}

struct ReadOutcome {
  std::string outcome;
  std::map<std::int64_t, Bytes> feds;  ///< the first of each strip FED

  bool operator==(const ReadOutcome&) const = default;
};

/// Reads straight into a batch, as the replay does.
ReadOutcome read_event(const StoredEvent& stored) {
  RawEventBuilder builder(1, RawEventBuilder::room_for(stored.bytes), host_stream());
  builder.begin_event();
  EventId id;
  const EventData data = stored.recover(builder.spare().first(stored.bytes), id);
  require(!data.is_lost || !data.damage.empty(), "a lost event has a message");
  ReadOutcome event{fmt::format("{} {} {} {}", name_of(id), data.feds.size(), data.is_lost, data.damage.empty())};
  for (const FedData& fed : data.feds) {
    if (is_strip_fed(fed.id)) event.feds.try_emplace(fed.id, fed.bytes.begin(), fed.bytes.end());
  }
  for (const FedData& fed : data.feds) builder.add(fed.id, fed.bytes);
  const RawEvent raw = std::move(builder).finish();
  for (const auto& [fed, bytes] : event.feds)
    require(std::ranges::equal(raw.host().buffer(raw.host().fragment(0, fed)), bytes), "the batch has the FED's bytes");
  return event;
}

/// The last entry is no event, and says how the file has ended.
std::vector<ReadOutcome> read_events(const MemoryFile& memory, const ReadOptions& options) {
  std::vector<ReadOutcome> events;
  try {
    const auto file = open_event_file(memory.path(), options);
    while (const auto stored = file->next()) events.push_back(read_event(*stored));
    events.push_back({file->describe()});
  } catch (const Error& error) {
    const std::string message = error.what();
    require(message.starts_with(memory.path() + ": "), "this message names the file: " + message);
    events.push_back({message.substr(memory.path().size())});
  }
  return events;
}

std::size_t read_both_ways(Input& input, Format format, void (*repair)(File)) {
  ReadOptions options{.format = format, .label = input.flag() ? "b::HLT" : "", .max_event_mib = 1};
  const bool by_content = input.flag();
  const bool repairs = input.flag();
  Bytes bytes = input.rest();
  if (repairs) repair(bytes);
  if (by_content && field<char>(bytes, 0) != 'r') options.format = Format::by_content;  // ROOT parses its own files

  const std::vector<ReadOutcome> events = read_events(MemoryFile(bytes), options);
  require(events == read_events(MemoryFile(bytes, MemoryFile::Kind::pipe), options), "a pipe gives what a file does");
  std::size_t feds = 0;
  for (const ReadOutcome& event : events) feds += event.feds.size();
  return feds;
}

}  // namespace

std::size_t read_frd(Input input) { return read_both_ways(input, Format::frd, repair_frd); }
std::size_t read_streamer(Input input) { return read_both_ways(input, Format::streamer, repair_streamer); }
std::size_t read_toy(Input input) {
  return read_both_ways(input, Format::toy, [](File /*has_no_checksums*/) {});
}

}  // namespace stripunpack::fuzz
