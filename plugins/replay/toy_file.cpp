#include "plugins/replay/toy_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/bytes.hpp"

namespace stripunpack {
namespace {

constexpr std::uint64_t window_bytes = 1U << 16U;

EventData read_event(const InputFile& file, std::uint64_t offset, std::span<std::uint8_t> bytes) {
  file.read(offset, bytes);
  EventData event;
  while (!bytes.empty()) {
    const bool has_header = bytes.size() >= ToyFile::fed_header_bytes;
    const std::uint64_t size = has_header ? load<std::uint64_t>(bytes, 0) : 0;
    if (!has_header || size > bytes.size() - ToyFile::fed_header_bytes)
      file.fail(offset, "the file has changed while being read");
    event.feds.push_back({load<std::int32_t>(bytes, sizeof size), bytes.subspan(ToyFile::fed_header_bytes, size)});
    bytes = bytes.subspan(ToyFile::fed_header_bytes + size);
  }
  return event;
}

}  // namespace

bool ToyFile::recognises(const InputFile& file) {
  return file.has(0, sizeof event_marker) && file.read<std::uint64_t>(0) == event_marker;
}

std::uint64_t ToyFile::word_at(std::uint64_t offset) {
  if (!file_->has(offset, sizeof(std::uint64_t)))
    file_->fail(offset, "the file is cut short, inside a size or a marker");
  if (offset + sizeof(std::uint64_t) > window_offset_ + window_.size()) {
    window_offset_ = offset;
    window_.resize(std::min(window_bytes, file_->size() - offset));
    file_->read(offset, window_);
  }
  return load<std::uint64_t>(window_, offset - window_offset_);
}

std::optional<StoredEvent> ToyFile::next() {
  if (offset_ == file_->size()) return std::nullopt;
  const std::uint64_t begin = offset_ + sizeof event_marker;
  std::uint64_t end = begin;
  while (end < file_->size()) {
    const std::uint64_t size = word_at(end);
    if (size == event_marker) break;
    if (size > max_event_bytes || end - begin + size > max_event_bytes) {
      file_->fail(
          end, fmt::format("a FED of {} bytes takes its event past the limit of {} MiB", size, max_event_bytes >> 20U));
    }
    if (!file_->has(end, fed_header_bytes + size)) {
      file_->fail(end, fmt::format("the file is cut short, inside a FED of {} bytes", size));
    }
    end += fed_header_bytes + size;
  }
  offset_ = end;
  return StoredEvent{{}, end - begin, [file = file_, begin, end](std::span<std::uint8_t> room) {
                       return read_event(*file, begin, room.first(end - begin));
                     }};
}

}  // namespace stripunpack
