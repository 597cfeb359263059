// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/unpack/cpu/payload.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include <algorithm>
#include <optional>

#include "plugins/unpack/cpu/payload.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {
namespace {

void to_stream_order(const FedBuffer buffer, std::uint64_t* HWY_RESTRICT words) {
  for (std::uint32_t word = 0; word < buffer.words(); ++word)
    words[word] = __builtin_bswap64(buffer.normal_inner(buffer.received_word(word)));
}

}  // namespace
}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::cpu {
namespace {

HWY_EXPORT(to_stream_order);

/// Each length must be loaded before the next can be found. Units that begin where the stated lengths put them do not
/// wait for each other, but those lengths are only a hint. Returns the end, or nothing if anything is amiss.
std::optional<std::uint32_t> walk_by_hints(const std::uint8_t* bytes, const WalkedFed fed, ChannelExtent* extents) {
  const std::uint32_t end = fed.buffer.payload_end();
  std::uint32_t begin = fed.buffer.payload_begin();
  for (std::uint32_t unit = 0; unit < units_per_fed; ++unit, extents += channels_per_unit) {
    if ((fed.units_in_payload() >> unit & 1U) == 0) continue;
    std::uint32_t position = begin;
    for (std::uint32_t place = 0; place < channels_per_unit; ++place) {
      const std::uint8_t* pair = bytes + position;
      const std::uint32_t length = pair[0] | (pair[1] << 8U);
      extents[place].position = position;
      extents[place].length = length;
      position += length;
      if (HWY_UNLIKELY(length < fed.rule.minimum_length || position > end)) return std::nullopt;
    }
    begin += round_up(fed.buffer.stated_length(unit), fed::word_bytes);
    if (position > begin || begin - position >= fed::word_bytes) return std::nullopt;
  }
  return begin;
}

}  // namespace

Payload::Payload(const FedBuffer& buffer) { HWY_DYNAMIC_DISPATCH(to_stream_order)(buffer, words_.data()); }

Walk Payload::find_channels(const WalkedFed& fed, ChannelExtent* extents) const {
  for (std::uint32_t unit = 0; unit < units_per_fed; ++unit) {
    if ((fed.units_in_payload() >> unit & 1U) == 0)
      std::fill_n(&extents[unit * channels_per_unit], channels_per_unit, ChannelExtent{});
  }
  if (fed.buffer.has_full_debug_header()) {
    if (const auto end = walk_by_hints(bytes(), fed, extents)) return {Reason::ok, *end};
  }
  return walk_units(fed.buffer, fed.rule.minimum_length, fed.units_in_payload(), extents);
}

}  // namespace stripunpack::cpu
#endif
