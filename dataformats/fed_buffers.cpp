#include "dataformats/fed_buffers.hpp"

#include "dataformats/raw_event_builder.hpp"

namespace stripunpack {

RawEvent gather_events(std::span<const FedBuffers> events, std::uint64_t first, std::size_t count,
                       const Stream& stream) {
  std::size_t room = 0;
  for (std::uint64_t i = first; i < first + count; ++i) {
    for (const auto& [id, bytes] : events[i % events.size()]) room += RawEventBuilder::room_for(bytes.size());
  }
  RawEventBuilder builder(count, room, stream);
  for (std::uint64_t i = first; i < first + count; ++i) {
    builder.begin_event();
    for (const auto& [id, bytes] : events[i % events.size()]) builder.add(id, bytes);
  }
  return std::move(builder).finish();
}

}  // namespace stripunpack
