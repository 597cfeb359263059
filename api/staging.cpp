#include "api/staging.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/cuda/gather_pinned.hpp"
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

RawEvent copy_buffers(HostEvents events, const CablingView& cabling, std::size_t room, const Stream& stream) {
  RawEventBuilder builder(events.size(), room, stream);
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

}  // namespace

RawEvent stage(HostEvents events, const CablingView& cabling, [[maybe_unused]] bool pinned, const Stream& stream) {
  const std::size_t room = checked_room(events, cabling);
  if constexpr (with_cuda) {
    if (pinned && stream.has_gpu()) {
      const auto pinned_buffers = make_host_unique<gpu::PinnedBuffer[]>(events.size() * fed_count, stream);
      const auto buffers = span_of(pinned_buffers);
      const RawEventView::Shape shape = list_buffers(events, cabling, buffers);
      // Asking about every buffer would take longer than the event.
      const auto first = std::ranges::find_if(buffers, [](const gpu::PinnedBuffer& buffer) {
        return buffer.fragment.is_present() && buffer.fragment.size != 0;
      });
      if (first != buffers.end()) gpu::require_pinned(first->bytes);
      return gpu::gather_pinned(buffers.data(), shape, stream);
    }
  }
  return copy_buffers(events, cabling, room, stream);
}

}  // namespace stripunpack
