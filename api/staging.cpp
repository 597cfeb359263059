#include "api/staging.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "api/stream_buffers.hpp"
#include "dataformats/raw_event_builder.hpp"

namespace stripunpack {
namespace {

void check_limits(std::size_t events, std::size_t bytes) {
  if (events != 0 && events <= RawEventBuilder::max_events && bytes <= RawEventBuilder::max_bytes) return;
  throw ConfigError(fmt::format("a call has {} events and {} bytes; it takes 1 to {} events and up to {} bytes", events,
                                bytes, RawEventBuilder::max_events, RawEventBuilder::max_bytes));
}

constexpr auto has_bytes = [](const HostBuffer& buffer) {
  return buffer.fragment.is_present() && buffer.fragment.size != 0;
};

}  // namespace

std::span<std::uint8_t> Staging::slot(std::size_t bytes, std::size_t events) {
  check_limits(events, bytes);
  const RawEventView::Shape shape{static_cast<std::uint32_t>(events),
                                  round_up<std::uint32_t>(bytes, RawEventView::load_bytes)};
  return {RawEventView(slot_.emplace(shape, memory_).view()).bytes.data(), bytes};
}

/// Gives each buffer its own cache lines, and returns the shape that they need.
RawEventView::Shape Staging::list_buffers(HostEvents events, const CablingView& cabling) {
  check_limits(events.size(), 0);
  if (span_of(buffers_).size() != events.size() * fed_count)
    buffers_ = make_host_unique<HostBuffer[]>(events.size() * fed_count, memory_);
  std::ranges::fill(span_of(buffers_), HostBuffer{});
  RawEventView::Shape shape{};
  std::size_t room = 0;
  for (const auto& event : events) {
    for (const auto& [id, bytes] : event) {
      if (!is_strip_fed(id) || !cabling.fed_is_cabled[id - first_fed_id]) continue;
      HostBuffer& buffer = buffers_[(shape.events * fed_count) + id - first_fed_id];
      if (buffer.fragment.is_present()) continue;
      buffer = {bytes.data(), {static_cast<std::uint32_t>(room), static_cast<std::uint32_t>(bytes.size())}};
      room += round_up<std::size_t>(bytes.size(), cache_line);
      shape.largest_fragment = std::max(shape.largest_fragment, buffer.fragment.size);
    }
    ++shape.events;
  }
  check_limits(events.size(), room);
  shape.bytes = room;
  return shape;
}

bool Staging::place_in(const RawEventView& slot, RawEventView::Shape& shape) {
  const auto offset_of = [&](const HostBuffer& buffer) {
    return reinterpret_cast<std::uintptr_t>(buffer.bytes) - reinterpret_cast<std::uintptr_t>(slot.bytes.data());
  };
  std::size_t sum = 0;
  std::size_t end = 0;
  for (const HostBuffer& buffer : span_of(buffers_) | std::views::filter(has_bytes)) {
    if (offset_of(buffer) > slot.shape.bytes || offset_of(buffer) % 8 != 0) return false;
    sum += buffer.fragment.size;
    end = std::max(end, offset_of(buffer) + buffer.fragment.size);
  }
  // The room for results follows from the bytes, so buffers that overlap must not hide any.
  if (shape.events != slot.shape.events || end > slot.shape.bytes || sum > end) return false;
  for (HostBuffer& buffer : span_of(buffers_)) buffer.fragment.offset = has_bytes(buffer) ? offset_of(buffer) : 0;
  shape.bytes = round_up<std::uint32_t>(end, RawEventView::load_bytes);
  return true;
}

RawEvent Staging::operator()(HostEvents events, const CablingView& cabling, [[maybe_unused]] bool pinned,
                             const Stream& stream) {
  std::optional<HostBlock<RawEventView>> slot = std::exchange(slot_, std::nullopt);
  RawEventView::Shape shape = list_buffers(events, cabling);
  const std::span<HostBuffer> buffers = span_of(buffers_);
  const bool is_in_slot = slot && place_in(slot->view(), shape);
  if constexpr (with_cuda) {
    if (pinned && !slot && stream.has_gpu()) {
      // Asking about every buffer would take longer than the event.
      if (const auto first = std::ranges::find_if(buffers, has_bytes); first != buffers.end())
        gpu::require_pinned(first->bytes);
      return gpu::gather_pinned(buffers.data(), shape, stream);
    }
  }
  HostBlock<RawEventView> block = is_in_slot ? std::move(*slot) : HostBlock<RawEventView>(shape, memory_);
  block.shrink(shape);
  RawEventView view = block.view();
  std::ranges::transform(buffers, view.fragments.begin(), &HostBuffer::fragment);
  if (is_in_slot) return RawEvent(std::move(block));
  if (stream.has_gpu()) {
    stream_buffers(buffers, view.bytes.data());
  } else {
    for (const auto& [from, fragment] : buffers | std::views::filter(has_bytes))
      std::copy_n(from, fragment.size, &view.bytes[fragment.offset]);
  }
  return RawEvent(std::move(block));
}

}  // namespace stripunpack
