#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/batch.hpp"

namespace stripunpack {

/// What one FED, of any detector, has sent for an event.
struct FedData {
  std::int64_t id;
  std::span<const std::uint8_t> bytes;
};

/// What reading an event gives.
struct EventData {
  /// In the order of their addresses.
  std::vector<FedData> feds;
  /// What is wrong with the event, naming file and offset, or empty. The file can still be read on.
  std::string damage;
  /// Nothing of the event can be trusted. Without this, a damaged event has the FEDs that could be found.
  bool is_lost = false;
};

/// An event that has been found, and not yet read.
struct StoredEvent {
  EventId id;
  /// The room that `read` needs.
  std::size_t bytes;
  /// Reads into `room`, where the FEDs then lie. Any thread may call it, also after the file's object has gone.
  std::function<EventData(std::span<std::uint8_t> room)> read;
};

/// A file of raw events. Finding them is serial and cheap; reading them can go on in parallel.
class EventFile {
 public:
  static constexpr std::uint64_t max_event_bytes = std::uint64_t{256} << 20U;

  virtual ~EventFile() = default;
  /// Nothing at the end. Throws a `FileError` where the file is cut, or too damaged to go on.
  virtual std::optional<StoredEvent> next() = 0;
};

/// Recognises the format by the content. Throws a `FileError` if it is none that we read.
std::unique_ptr<EventFile> open_event_file(const std::string& path);

}  // namespace stripunpack
