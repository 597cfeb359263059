// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/unpack/cpu/plain_channels.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include <bit>
#include <cstring>
#include <span>

#include "plugins/unpack/cpu/plain_channels.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::int32_t, 16> ints;
using Ints = hn::Vec<decltype(ints)>;
using ChannelIntegers = std::array<std::int32_t, channels_per_fed>;

/// The payload in stream order, so that one load gives a group's header. It is indexed by position.
class Payload {
 public:
  explicit Payload(const FedBuffer& buffer) {
    for (std::uint32_t word = 0; word < buffer.words(); ++word)
      words_[word] = __builtin_bswap64(buffer.normal_inner(buffer.received_word(word)));
  }

  /// Two bytes for each lane, in its low half.
  Ints pairs_at(Ints positions) const {
    return hn::GatherOffset(ints, reinterpret_cast<const std::int32_t*>(words_.data()), positions);
  }

 private:
  std::array<std::uint64_t, (fed::max_payload_bytes + 256) / fed::word_bytes> words_;
};

HWY_INLINE Ints low_byte(Ints values) { return hn::And(values, hn::Set(ints, 0xFF)); }

HWY_INLINE std::uint64_t bits_of(hn::Mask<decltype(ints)> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(ints, mask, bytes.data());
  return bytes[0] | (bytes[1] << 8U);
}

/// The channels that have a row, among those that `candidates_from(first)` has bits for.
template <class CandidatesFrom>
HWY_INLINE ChannelSet having_rows(const std::uint16_t* rows, CandidatesFrom candidates_from) {
  ChannelSet channels;
  for (std::size_t i = 0; i < channels_per_fed; i += hn::Lanes(ints)) {
    const Ints row = hn::PromoteTo(ints, hn::LoadU(hn::Rebind<std::uint16_t, decltype(ints)>(), rows + i));
    channels.add(i, candidates_from(i) & bits_of(hn::Ne(row, hn::Set(ints, CablingView::no_row))));
  }
  return channels;
}

/// Takes a group from each channel of a vector that has one left. A channel that proves not to be plain ends at 0.
/// Returns whether any may have more.
HWY_INLINE bool advance(const Payload& payload, std::int32_t* positions, std::int32_t* ends, std::int32_t* next_strips,
                        std::int32_t* digis) {
  const Ints position = hn::LoadU(ints, positions);
  const Ints end = hn::LoadU(ints, ends);
  const auto has_group = hn::Lt(position, end);
  const Ints header = hn::IfThenElseZero(has_group, payload.pairs_at(hn::Min(position, end)));
  const Ints first = low_byte(header);
  const Ints size = low_byte(hn::ShiftRight<8>(header));
  const Ints next_strip = hn::Add(first, size);
  const auto is_odd = hn::Or(hn::Or(hn::Lt(first, hn::LoadU(ints, next_strips)), hn::Eq(size, hn::Zero(ints))),
                             hn::Gt(next_strip, hn::Set(ints, strips_per_channel)));
  const Ints next =
      hn::Add(position, hn::IfThenElseZero(has_group, hn::Add(size, hn::Set(ints, fed::group_header_bytes))));
  hn::StoreU(next, ints, positions);
  hn::StoreU(hn::IfThenZeroElse(hn::And(has_group, is_odd), end), ints, ends);
  hn::StoreU(next_strip, ints, next_strips);
  hn::StoreU(hn::Add(hn::LoadU(ints, digis), size), ints, digis);
  return !hn::AllFalse(ints, hn::Lt(next, end));
}

ChannelSet place_plain_channels(const WalkedFed& fed, std::uint32_t fed_offset, const std::uint16_t* rows,
                                ChannelSet suspected, ChannelPlace* places) {
  const ModeRule rule = fed.rule;
  if (!rule.allows_plain()) return having_rows(rows, [](std::size_t /*first*/) { return ~std::uint64_t{0}; });
  const Payload payload(fed.buffer);
  ChannelIntegers positions;
  ChannelIntegers ends;
  ChannelIntegers next_strips{};
  ChannelIntegers digis{};
  for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel) {
    positions[channel] = static_cast<std::int32_t>(fed.extents[channel].position + rule.header_bytes);
    ends[channel] = static_cast<std::int32_t>(fed.extents[channel].position + fed.extents[channel].length);
  }
  const std::size_t lanes = hn::Lanes(ints);
  for (std::size_t i = 0; i < channels_per_fed && rule.code_use == CodeUse::own_zs; i += lanes) {
    const Ints code = low_byte(payload.pairs_at(
        hn::Sub(hn::LoadU(ints, &positions[i]), hn::Set(ints, rule.header_bytes - fed::packet_code_offset))));
    hn::StoreU(hn::IfThenElseZero(hn::Eq(code, hn::Set(ints, fed::packet_code::zs8)), hn::LoadU(ints, &ends[i])), ints,
               &ends[i]);
  }

  // The vectors that may have groups left, kept without a branch.
  std::array<std::uint8_t, channels_per_fed> going;
  std::size_t count = channels_per_fed / lanes;
  for (std::size_t k = 0; k < count; ++k) going[k] = k * lanes;
  while (count != 0) {
    std::size_t kept = 0;
    for (const std::size_t i : std::span(going).first(count)) {
      going[kept] = i;
      kept += static_cast<std::size_t>(advance(payload, &positions[i], &ends[i], &next_strips[i], &digis[i]));
    }
    count = kept;
  }

  // Masks stand in for branches, so that the compiler makes vectors of this too.
  const auto all_if = [](bool condition) { return -static_cast<std::uint64_t>(condition); };
  const std::uint32_t flip = fed.buffer.flip();
  const ChannelExtent* HWY_RESTRICT extents = fed.extents;
  for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel) {
    const ChannelPlace place(fed_offset + extents[channel].position + rule.header_bytes,
                             extents[channel].length - rule.header_bytes, digis[channel], ChannelKind::zero_suppressed,
                             rule.packing, flip);
    const std::uint64_t word = std::bit_cast<std::uint64_t>(place) & all_if(digis[channel] != 0);
    std::memcpy(static_cast<void*>(&places[channel]), &word, sizeof word);
  }
  return having_rows(rows, [&](std::size_t i) {
    return suspected.from(i) | bits_of(hn::Ne(hn::LoadU(ints, &positions[i]), hn::LoadU(ints, &ends[i])));
  });
}

}  // namespace
}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::cpu {

HWY_EXPORT(place_plain_channels);

ChannelSet place_plain_channels(const WalkedFed& fed, std::uint32_t fed_offset, const std::uint16_t* rows,
                                ChannelSet suspected, ChannelPlace* places) {
  return HWY_DYNAMIC_DISPATCH(place_plain_channels)(fed, fed_offset, rows, suspected, places);
}

}  // namespace stripunpack::cpu
#endif
