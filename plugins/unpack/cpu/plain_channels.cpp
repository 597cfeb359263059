// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/unpack/cpu/plain_channels.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "plugins/unpack/cpu/plain_channels.hpp"
#include "plugins/unpack/cpu/store_chosen.hpp"
#include "plugins/unpack/rules/values.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<std::int32_t, 16> ints;
using Ints = hn::Vec<decltype(ints)>;
template <class T>
using ForChannels = std::array<T, channels_per_fed>;

/// The channels that have anything after their headers. Each list has room for a vector more.
struct BusyChannels {
  using List = std::array<std::int32_t, channels_per_fed + hn::MaxLanes(ints)>;

  BusyChannels(const ChannelExtent* extents, std::int32_t header_bytes) {
    std::size_t found = 0;
    for (std::uint32_t i = 0; i < channels_per_fed; i += hn::Lanes(ints)) {
      Ints position;
      Ints length;
      hn::LoadInterleaved2(ints, reinterpret_cast<const std::int32_t*>(extents + i), position, length);
      const auto is_busy = hn::Gt(length, hn::Set(ints, header_bytes));
      store_chosen(hn::Iota(ints, i), is_busy, ints, &channels[found]);
      store_chosen(hn::Add(position, length), is_busy, ints, &ends[found]);
      store_chosen(hn::Sub(hn::Set(ints, header_bytes), length), is_busy, ints, &begins[found]);
      found += hn::CountTrue(ints, is_busy);
    }
    hn::StoreU(hn::Zero(ints), ints, &begins[found]);  // this ends the walk
    hn::StoreU(hn::Zero(ints), ints, &ends[found]);
    count = found;
  }

  std::size_t count;
  List channels;
  List ends;    ///< positions
  List begins;  ///< of the groups, counted from the end, so negative
  ForChannels<const std::uint16_t*> staged_ends;
};

/// Few groups are longer.
constexpr std::size_t step = 16;
constexpr std::size_t header = fed::group_header_bytes;
constexpr std::size_t cache_line = 64;

constexpr auto strip_bytes = [] {
  std::array<std::uint16_t, (2 * strips_per_channel) + step> all{};
  for (std::uint32_t strip = 0; strip < strips_per_channel; ++strip) all[strip] = strip << StagedDigis::strip_shift;
  return all;
}();

/// Stages `step` digis.
HWY_INLINE void stage(const std::uint8_t* values, std::size_t first_strip, std::uint16_t* digis) {
  const hn::CappedTag<std::uint16_t, step> d;
  for (std::size_t i = 0; i < step; i += hn::Lanes(d)) {
    const auto value = hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint8_t, decltype(d)>(), values + i));
    hn::StoreU(hn::Or(value, hn::LoadU(d, &strip_bytes[first_strip + i])), d, digis + i);
  }
}

/// Stages as much of any group as lies in order and within its channel. Returns how many digis that is.
HWY_NOINLINE std::size_t stage_unusual(const std::uint8_t* group, std::size_t bytes_left, std::size_t next_strip,
                                       std::uint16_t* digis) {
  if (group[0] < next_strip || bytes_left < header) return 0;
  const std::size_t size = std::min<std::size_t>(group_size(group[1]), bytes_left - header);
  for (std::size_t i = 0; i < size; i += step) stage(group + header + i, group[0] + i, digis + i);
  return size;
}

/// Channel by channel, each loop over groups would end in a mispredicted branch. So there is one loop for the FED,
/// which steps to the next channel without a branch. A group takes one store; the next overwrites what was too much.
///
/// Each turn waits for a group's size. That leaves time to fetch the `next_buffer` from memory.
/// A channel that proves not to be plain is marked in `is_odd`.
HWY_NOINLINE void stage_groups(const std::uint8_t* bytes, const std::uint8_t* next_buffer, BusyChannels& busy,
                               std::uint16_t* digis, ForChannels<std::uint8_t>& is_odd) {
  for (int line = 0; line < 8; ++line, next_buffer += cache_line) __builtin_prefetch(next_buffer);
  const std::uint8_t* end = bytes + busy.ends[0];
  std::ptrdiff_t offset = busy.begins[0];
  std::size_t next_strip = 0;
  for (std::size_t k = 0; offset != 0; next_buffer += cache_line / 4) {
    __builtin_prefetch(next_buffer);
    const std::size_t first = end[offset];
    const std::size_t size = end[offset + 1];
    stage(end + offset + header, first, digis);
    std::ptrdiff_t after = offset + static_cast<std::ptrdiff_t>(header + size);
    if (HWY_LIKELY(size - 1 < step && first >= next_strip && first + size <= strips_per_channel && after <= 0)) {
      digis += size;
    } else {
      const std::size_t staged = stage_unusual(end + offset, -offset, next_strip, digis);
      digis += staged;
      if (size == 0 || staged != size || first + size > strips_per_channel) {
        is_odd[busy.channels[k]] = 1;
        after = 0;
      }
    }
    busy.staged_ends[k] = digis;
    const std::ptrdiff_t if_last = ~after >> 63U;
    next_strip = (first + size) & ~if_last;
    offset = after | (busy.begins[k + 1] & if_last);
    end += (busy.ends[k + 1] - busy.ends[k]) & if_last;
    k -= if_last;
  }
}

void stage_channels(const FedWork& work, BusyChannels& busy, ForChannels<std::uint32_t>& digis,
                    ForChannels<std::uint8_t>& is_odd) {
  stage_groups(work.payload.bytes(), work.next_buffer, busy, work.staged->end(), is_odd);
  const std::uint16_t* staged = work.staged->end();
  for (std::size_t k = 0; k < busy.count; staged = busy.staged_ends[k++]) {
    work.starts[busy.channels[k]] = staged - work.staged->digis();
    digis[busy.channels[k]] = busy.staged_ends[k] - staged;
  }
  work.staged->extend_to(staged);
}

/// The same walk without staging, which lets each lane take a channel. Its offset ends at 0, or at 1 if it is not
/// plain.
void count_channels(const FedWork& work, const BusyChannels& busy, ForChannels<std::uint32_t>& digis,
                    ForChannels<std::uint8_t>& is_odd) {
  for (std::size_t line = 0; line < 32; ++line) __builtin_prefetch(work.next_buffer + (line * cache_line));
  const auto* bytes = reinterpret_cast<const std::int32_t*>(work.payload.bytes());
  const Ints zero = hn::Zero(ints);
  const Ints low_byte = hn::Set(ints, 0xFF);
  BusyChannels::List offsets = busy.begins;
  BusyChannels::List next_strips{};
  BusyChannels::List counts{};
  for (bool has_stepped = true; std::exchange(has_stepped, false);) {
    for (std::size_t k = 0; k < busy.count; k += hn::Lanes(ints)) {
      const Ints offset = hn::LoadU(ints, &offsets[k]);
      const auto has_group = hn::Lt(offset, zero);
      if (hn::AllFalse(ints, has_group)) continue;
      has_stepped = true;
      const Ints group = hn::GatherOffset(ints, bytes, hn::Add(hn::LoadU(ints, &busy.ends[k]), offset));
      const Ints first = hn::And(group, low_byte);
      const Ints size = hn::IfThenElseZero(has_group, hn::And(hn::ShiftRight<8>(group), low_byte));
      const Ints next_strip = hn::Add(first, size);
      const Ints after = hn::Add(hn::Add(offset, size), hn::Set(ints, header));
      const auto is_misplaced = hn::Or(hn::Lt(first, hn::LoadU(ints, &next_strips[k])),
                                       hn::Gt(next_strip, hn::Set(ints, strips_per_channel)));
      const auto is_unusual = hn::Or(is_misplaced, hn::Or(hn::Eq(size, zero), hn::Gt(after, zero)));
      hn::StoreU(hn::IfThenElse(has_group, hn::IfThenElse(is_unusual, hn::Set(ints, 1), after), offset), ints,
                 &offsets[k]);
      hn::StoreU(next_strip, ints, &next_strips[k]);
      hn::StoreU(hn::Add(hn::LoadU(ints, &counts[k]), size), ints, &counts[k]);
    }
  }
  for (std::size_t k = 0; k < busy.count; ++k) {
    digis[busy.channels[k]] = offsets[k] == 0 ? counts[k] : 0;
    is_odd[busy.channels[k]] |= offsets[k];
  }
}

HWY_INLINE std::uint64_t bits_of(hn::Mask<decltype(ints)> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(ints, mask, bytes.data());
  return bytes[0] | (bytes[1] << 8U);
}

template <class T>
HWY_INLINE std::uint64_t bits_unlike(const T* values, T value) {
  return bits_of(hn::Ne(hn::PromoteTo(ints, hn::LoadU(hn::Rebind<T, decltype(ints)>(), values)), hn::Set(ints, value)));
}

void walk_and_place(const FedWork& work, ForChannels<std::uint8_t>& is_odd) {
  const FedBuffer buffer = work.fed.buffer;
  const ModeRule rule = work.fed.rule;
  const ChannelExtent* HWY_RESTRICT extents = work.fed.extents;
  const std::uint8_t* bytes = work.payload.bytes();
  if (rule.code_use == CodeUse::own_zs) {
#pragma GCC unroll 8
    for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel)
      is_odd[channel] = bytes[extents[channel].position + fed::packet_code_offset] ^ fed::packet_code::zs8;
  }
  BusyChannels busy(extents, rule.header_bytes);
  ForChannels<std::uint32_t> digis{};
  work.staged == nullptr ? count_channels(work, busy, digis, is_odd) : stage_channels(work, busy, digis, is_odd);

  // Masks stand in for branches, so that the compiler makes vectors of this too.
  const auto all_if = [](bool condition) { return -static_cast<std::uint64_t>(condition); };
  const std::uint32_t flip = buffer.flip();
  const std::uint32_t first_position = work.offset + rule.header_bytes;
  ChannelPlace* HWY_RESTRICT places = work.places;
  for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel) {
    const ChannelPlace place(first_position + extents[channel].position, extents[channel].length - rule.header_bytes,
                             digis[channel], ChannelKind::zero_suppressed, rule.packing, flip);
    const std::uint64_t word = std::bit_cast<std::uint64_t>(place) & all_if(digis[channel] != 0);
    std::memcpy(static_cast<void*>(&places[channel]), &word, sizeof word);
  }
}

ChannelSet place_plain_channels(const FedWork& work, ChannelSet suspected) {
  ForChannels<std::uint8_t> is_odd;
  const ModeRule rule = work.fed.rule;
  is_odd.fill(rule.allows_plain() ? 0 : 1);
  if (StagedDigis::holds(rule.kind, rule.packing)) walk_and_place(work, is_odd);
  ChannelSet left;
  for (std::uint32_t i = 0; i < channels_per_fed; i += hn::Lanes(ints)) {
    left.add(i, (suspected.from(i) | bits_unlike<std::uint8_t>(&is_odd[i], 0)) &
                    bits_unlike(&work.rows[i], CablingView::no_row));
  }
  return left;
}

}  // namespace
}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::cpu {

HWY_EXPORT(place_plain_channels);

ChannelSet place_plain_channels(const FedWork& work, ChannelSet suspected) {
  return HWY_DYNAMIC_DISPATCH(place_plain_channels)(work, suspected);
}

}  // namespace stripunpack::cpu
#endif
