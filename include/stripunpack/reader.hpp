#pragma once

// Files of raw events, for a program that has no source of its own.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "embed.hpp"

namespace stripunpack::api {

/// Copies share the bytes.
struct Event {
  EventId id;
  std::vector<Fed> feds;
  std::shared_ptr<const std::uint8_t[]> bytes;  ///< what `feds` point into
};

/// Reads any file that the `replay` source does. Copies share their place in the file.
class Reader {
 public:
  /// `settings` are that source's: format, label, select and max_event_mib.
  explicit Reader(const std::string& path, const Settings& settings = {});
  /// Reads the files one after another, as one input.
  explicit Reader(const std::vector<std::string>& paths, const Settings& settings = {});

  /// Nothing at the end. Throws a `FileError` for a damaged event; the next call goes on behind it, if the file can.
  std::optional<Event> next();
  /// Passes over up to `events` events, and returns how many there were.
  std::uint64_t skip(std::uint64_t events);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace stripunpack::api
