#include "io/raw/toy_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/errors.hpp"

namespace stripunpack {
namespace {

/// Finding an event's end takes a small read for each FED's size, so this much is buffered at a time.
constexpr std::size_t window_bytes = 1U << 16U;
constexpr std::size_t word_bytes = sizeof(ToyFile::event_marker);

/// An event ends at a marker, at a part of one that the end of the file cuts off, or at no bytes at all.
bool is_marker(std::span<const std::uint8_t> word) {
  return std::ranges::all_of(word, [](std::uint8_t byte) { return byte == 0xFF; });
}

EventData split_event(std::span<const std::uint8_t> bytes, const std::string& place) {
  EventData event;
  while (!bytes.empty()) {
    const bool has_header = bytes.size() >= ToyFile::fed_header_bytes;
    const std::uint64_t size = has_header ? load<std::uint64_t>(bytes, 0) : 0;
    if (!has_header || size > bytes.size() - ToyFile::fed_header_bytes)
      throw FileError(place + ": the file has changed while being read");
    event.feds.push_back({load<std::int32_t>(bytes, sizeof size), bytes.subspan(ToyFile::fed_header_bytes, size)});
    bytes = bytes.subspan(ToyFile::fed_header_bytes + size);
  }
  return event;
}

}  // namespace

bool ToyFile::recognises(ByteSource& source) { return is_marker(source.peek(0, word_bytes)); }

std::optional<StoredEvent> ToyFile::next() {
  if (!source_.has(offset_, 1)) return std::nullopt;
  if (!is_marker(source_.peek(offset_, word_bytes))) source_.fail(offset_, "the toy layout's event marker is missing");
  if (!source_.has(offset_, word_bytes)) source_.fail(offset_, "the file is cut short, inside an event marker");
  const std::uint64_t begin = offset_ + word_bytes;
  std::uint64_t end = begin;
  for (auto word = source_.peek(end, word_bytes, window_bytes); !is_marker(word);
       word = source_.peek(end, word_bytes, window_bytes)) {
    if (word.size() < word_bytes) source_.fail(end, "the file is cut short, inside the size of a FED");
    const auto size = load<std::uint64_t>(word, 0);
    options_.check_size(std::max(size, end - begin + size), [&] { return source_.place(end); });
    if (!source_.has(end, fed_header_bytes + size))
      source_.fail(end, fmt::format("the file is cut short, inside a FED of {} bytes", size));
    end += fed_header_bytes + size;
  }
  offset_ = end;
  return StoredEvent{{},
                     end - begin,
                     [read_bytes = source_.take(begin, end - begin), place = source_.place(begin)](
                         std::span<std::uint8_t> room) { return split_event(read_bytes(room), place); }};
}

}  // namespace stripunpack
