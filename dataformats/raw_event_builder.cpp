#include "dataformats/raw_event_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <stdexcept>

#include "support/past_cache.hpp"

namespace stripunpack {
namespace {

RawEventView::Shape checked_shape(std::size_t events, std::size_t bytes) {
  if (events > RawEventBuilder::max_events || bytes > RawEventBuilder::max_bytes) {
    throw ConfigError(fmt::format("a batch of {} events and {} bytes is past the limit of {} events and {} bytes",
                                  events, bytes, RawEventBuilder::max_events, RawEventBuilder::max_bytes));
  }
  return {static_cast<std::uint32_t>(events), round_up<std::uint32_t>(bytes, RawEventView::load_bytes), 0};
}

}  // namespace

RawEventBuilder::RawEventBuilder(std::size_t events, std::size_t bytes, const Stream& stream)
    : block_(checked_shape(events, bytes), stream), view_(block_.view()), for_gpu_(stream.has_gpu()) {}

void RawEventBuilder::begin_event() {
  if (used_.events == view_.shape.events) throw std::length_error("more events are added than were announced");
  std::fill_n(&view_.fragments[used_.events++ * fed_count], fed_count, Fragment{});
}

std::span<std::uint8_t> RawEventBuilder::spare() { return std::span(view_.bytes).subspan(used_.bytes); }

void RawEventBuilder::add(std::int64_t fed_id, std::span<const std::uint8_t> buffer) {
  if (!is_strip_fed(fed_id)) return;
  const std::span<std::uint8_t> room = spare();
  if (used_.events == 0 || buffer.size() > room.size()) throw std::length_error("there is no room for a FED buffer");
  Fragment& fragment = view_.fragments[((used_.events - 1) * fed_count) + fed_id - first_fed_id];
  if (fragment.is_present()) {
    ++repeats_;
    return;
  }
  const std::less<> before;
  const bool is_inside = !before(buffer.data(), room.data()) && before(buffer.data(), room.data() + room.size());
  if (for_gpu_ && !is_inside) {
    copy_past_cache(buffer, room.data());
  } else if (buffer.data() != room.data() && !buffer.empty()) {
    std::memmove(room.data(), buffer.data(), buffer.size());
  }
  fragment = {used_.bytes, static_cast<std::uint32_t>(buffer.size())};
  used_.bytes += room_for(buffer.size());
  used_.largest_fragment = std::max(used_.largest_fragment, fragment.size);
}

RawEvent RawEventBuilder::finish() && {
  finish_copies_past_cache();
  used_.bytes = round_up(used_.bytes, RawEventView::load_bytes);
  block_.shrink(used_);
  return RawEvent(std::move(block_));
}

}  // namespace stripunpack
