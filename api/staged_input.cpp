#include "api/staged_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dataformats/raw_event_builder.hpp"

namespace stripunpack {
namespace {

bool is_wanted(const api::Fed& fed, const CablingView& cabling) {
  return is_strip_fed(fed.id) && cabling.fed_is_cabled[fed.id - first_fed_id];
}

std::size_t checked_room(HostEvents events, const CablingView& cabling) {
  std::size_t room = 0;
  for (const auto& event : events) {
    for (const api::Fed& fed : event) room += is_wanted(fed, cabling) ? RawEventBuilder::room_for(fed.bytes.size()) : 0;
  }
  if (events.empty() || events.size() > RawEventBuilder::max_events || room > RawEventBuilder::max_bytes) {
    throw ConfigError(fmt::format("a call has {} events and {} bytes; it takes 1 to {} events and up to {} bytes",
                                  events.size(), room, RawEventBuilder::max_events, RawEventBuilder::max_bytes));
  }
  return room;
}

RawEvent copy_buffers(HostEvents events, const CablingView& cabling, std::size_t room, const HostLane& lane) {
  RawEventBuilder builder(events.size(), room, lane.for_held_memory());
  for (const auto& event : events) {
    builder.begin_event();
    for (const api::Fed& fed : event) {
      if (is_wanted(fed, cabling)) builder.add(fed.id, fed.bytes);
    }
  }
  return std::move(builder).finish();
}

/// Fills in `buffers`, and returns the shape that they need.
[[maybe_unused]] RawEventView::Shape list_buffers(HostEvents events, const CablingView& cabling,
                                                  std::span<gpu::PinnedBuffer> buffers) {
  std::ranges::fill(buffers, gpu::PinnedBuffer{});
  RawEventView::Shape shape{};
  for (const auto& event : events) {
    for (const api::Fed& fed : event) {
      if (!is_wanted(fed, cabling)) continue;
      gpu::PinnedBuffer& buffer = buffers[(shape.events * fed_count) + fed.id - first_fed_id];
      if (buffer.fragment.is_present()) continue;
      buffer = {fed.bytes.data(), {shape.bytes, static_cast<std::uint32_t>(fed.bytes.size())}};
      shape.bytes += RawEventBuilder::room_for(fed.bytes.size());
      shape.largest_fragment = std::max(shape.largest_fragment, buffer.fragment.size);
    }
    ++shape.events;
  }
  shape.bytes = round_up(shape.bytes, RawEventView::load_bytes);
  return shape;
}

RawEvent stage(HostEvents events, const CablingView& cabling, [[maybe_unused]] bool pinned, const HostLane& lane,
               [[maybe_unused]] host_ptr<gpu::PinnedBuffer[]>& pinned_buffers) {
  const std::size_t room = checked_room(events, cabling);
  if constexpr (with_cuda) {
    if (pinned && lane.stream().has_gpu()) {
      pinned_buffers = make_host_unique<gpu::PinnedBuffer[]>(events.size() * fed_count, lane.for_held_memory());
      const auto buffers = span_of(pinned_buffers);
      const RawEventView::Shape shape = list_buffers(events, cabling, buffers);
      // Asking about every buffer would take longer than the event.
      const auto first = std::ranges::find_if(buffers, [](const gpu::PinnedBuffer& buffer) {
        return buffer.fragment.is_present() && buffer.fragment.size != 0;
      });
      if (first != buffers.end()) gpu::require_pinned(first->bytes);
      return gpu::gather_pinned(buffers.data(), shape, lane.stream());
    }
  }
  return copy_buffers(events, cabling, room, lane);
}

}  // namespace

StagedInput::StagedInput(HostEvents events, const CablingView& cabling, bool pinned, const HostLane& lane)
    : raw_(stage(events, cabling, pinned, lane, pinned_buffers_)) {}

}  // namespace stripunpack
