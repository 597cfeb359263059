#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "dataformats/raw_event.hpp"

namespace stripunpack {

/// An event as a framework has it: an id and a pageable buffer for each FED.
using FedBuffers = std::vector<std::pair<std::uint32_t, std::vector<std::uint8_t>>>;

/// Gathers `count` events from `first` on, going round in `events`.
RawEvent gather_events(std::span<const FedBuffers> events, std::uint64_t first, std::size_t count,
                       const Stream& stream);

}  // namespace stripunpack
