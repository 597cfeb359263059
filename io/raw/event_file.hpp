#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataformats/event_name.hpp"
#include "dataformats/tracker.hpp"
#include "support/errors.hpp"

namespace stripunpack {

/// The bytes that one FED, of any detector, has sent for an event.
struct FedData {
  std::int64_t id;
  std::span<const std::uint8_t> bytes;
};

/// An event that has been read.
struct EventData {
  /// In the order in which they lie in memory.
  std::vector<FedData> feds;
  /// What is wrong with the event, naming file and offset, or empty. Later events can still be read.
  std::string damage;
  /// No part of the event can be trusted. A damaged event that is not lost has the FEDs that could be found.
  bool is_lost = false;
  /// The event is lost because the file was truncated between finding the event and reading it.
  bool is_cut = false;
  /// The event number, where the data have it. It overrides the one in the event's header.
  std::optional<std::uint64_t> number;
};

/// An event that has been found, and not yet read.
struct StoredEvent {
  EventId id;
  /// The size of the buffer, `room`, that `read` needs.
  std::size_t bytes;
  /// Reads the event into `room`, which the FEDs point into. Any thread may call it, even after the `EventFile` is
  /// gone. It may throw a `FileError`, which concerns this event alone.
  std::function<EventData(std::span<std::uint8_t> room)> read;
  /// The header has only the low 32 bits of the event number.
  bool has_short_number = false;
  bool is_simulated = false;
  /// The data may have another event number than `id`, so that only `recover` gives the true one.
  bool may_be_renumbered = false;

  /// Calls `read`, and turns an error into a lost event. Sets `true_id` to `id` with the true event number.
  EventData recover(std::span<std::uint8_t> room, EventId& true_id) const;
};

struct ReadOptions {
  enum class Format : std::uint8_t { by_content, frd, streamer, toy, root };

  Format format = Format::by_content;
  /// Chooses among several collections: `label`, `label:instance` or `label:instance:process`.
  std::string label;
  std::uint64_t max_event_mib = 256;
  /// How many threads may decompress ahead of the reader.
  unsigned threads = 1;

  /// Throws a `FileError` that begins with `place()` if an event of that size is past the limit.
  void check_size(std::uint64_t bytes, const std::function<std::string()>& place) const;
};

/// A file of raw events. Finding them is serial and cheap; reading them can go on in parallel.
class EventFile {
 public:
  /// Formats whose FEDs are not aligned are read this far into the room. That leaves space to move each strip FED down
  /// to a multiple of 8 bytes in place.
  static constexpr std::size_t headroom = std::size_t{fed_count} * 8;

  virtual ~EventFile() = default;
  /// Returns nothing at the end of the file. Throws a `FileError` where the file is cut, or too damaged to go on.
  virtual std::optional<StoredEvent> next() = 0;
  /// Describes the format in words, as far as it is known from the events found so far.
  virtual std::string describe() const = 0;
};

/// A file or a pipe has not a single byte.
class EmptyFile : public FileError {
 public:
  using FileError::FileError;
};

/// Opens a file, a URL for ROOT, or standard input (`-`). Throws a `FileError` if it has no format that we read, which
/// is an `EmptyFile` if it has no bytes.
std::unique_ptr<EventFile> open_event_file(const std::string& path, const ReadOptions& options = {});

}  // namespace stripunpack
