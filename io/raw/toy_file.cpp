#include <fmt/core.h>

#include <algorithm>

#include "io/raw/formats.hpp"
#include "support/errors.hpp"

namespace stripunpack {
namespace {

/// Finding an event's end takes a small read for each FED's size, so this much is buffered at a time.
constexpr std::size_t window_bytes = 1U << 16U;
constexpr std::size_t word_bytes = sizeof toy_event_marker;
constexpr std::uint64_t fed_header_bytes = sizeof(std::uint64_t) + sizeof(std::int32_t);

/// An event ends at a marker, at a part of one that the end of the file cuts off, or at no bytes at all.
bool is_marker(std::span<const std::uint8_t> word) {
  return std::ranges::all_of(word, [](std::uint8_t byte) { return byte == 0xFF; });
}

EventData split_event(std::span<const std::uint8_t> bytes, const std::string& place) {
  EventData event;
  while (!bytes.empty()) {
    const bool has_header = bytes.size() >= fed_header_bytes;
    const std::uint64_t size = has_header ? load<std::uint64_t>(bytes, 0) : 0;
    if (!has_header || size > bytes.size() - fed_header_bytes)
      throw FileError(place + ": the file has changed while being read");
    event.feds.push_back({load<std::int32_t>(bytes, sizeof size), bytes.subspan(fed_header_bytes, size)});
    bytes = bytes.subspan(fed_header_bytes + size);
  }
  return event;
}

/// The layout of strip-cluster-toy: a marker before each event, and a size and an id before each FED. It has no event
/// ids, so all are 0.
class ToyFile final : public EventFile {
 public:
  ToyFile(ByteSource source, ReadOptions options) : source_(std::move(source)), options_(std::move(options)) {}

  std::optional<StoredEvent> next() override {
    if (!source_.has(offset_, 1)) return std::nullopt;
    if (!is_marker(source_.peek(offset_, word_bytes)))
      source_.fail(offset_, "the toy layout's event marker is missing");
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

  std::string describe() const override { return "toy layout"; }

 private:
  ByteSource source_;
  ReadOptions options_;
  std::uint64_t offset_ = 0;
};

}  // namespace

bool is_toy_file(ByteSource& source) { return is_marker(source.peek(0, word_bytes)); }

std::unique_ptr<EventFile> open_toy_file(ByteSource source, const ReadOptions& options) {
  return std::make_unique<ToyFile>(std::move(source), options);
}

}  // namespace stripunpack
