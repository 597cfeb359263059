#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <tuple>

#include "dataformats/event_id.hpp"

// How messages name events. `--select` takes each of these names.

namespace stripunpack {

/// Events of the toy layout have none.
inline bool has_numbers(const EventId& id) { return id.run != 0 || id.lumi != 0 || id.event != 0; }

/// `RUN:LUMI:EVENT`, or the index of an event without those.
inline std::string name_of(const EventId& id) {
  if (!has_numbers(id)) return std::to_string(id.index);
  return std::to_string(id.run) + ':' + std::to_string(id.lumi) + ':' + std::to_string(id.event);
}

/// The range that holds all `events`, of which there is at least one.
inline std::string name_of(std::span<const EventId> events) {
  const auto [first, last] =
      std::ranges::minmax(events, {}, [](const EventId& id) { return std::tie(id.run, id.lumi, id.event, id.index); });
  return events.size() == 1 ? name_of(first) : name_of(first) + '-' + name_of(last);
}

}  // namespace stripunpack
