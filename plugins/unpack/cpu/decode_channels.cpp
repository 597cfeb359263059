// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/unpack/cpu/decode_channels.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include <array>

#include "plugins/unpack/cpu/decode.hpp"
#include "plugins/unpack/rules/values.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Most channels fit this many bytes, so copying it whole leaves the branch predictor little to miss.
constexpr std::uint32_t stage_step = 64;
/// The longest sound 8-bit channel has a group for each strip.
constexpr std::uint32_t most_staged_bytes = (strips_per_channel * (fed::group_header_bytes + 1)) + stage_step;

bool is_8_bit_groups(ChannelPlace place) {
  return place.kind() == ChannelKind::zero_suppressed && place.packing() < fed::Packing::bits10;
}

/// Copies the words that hold a channel to `stage`, in stream order. Returns how many bytes that took.
std::uint32_t stage_channel(const RawEventView& raw, ChannelPlace place, std::uint8_t* stage) {
  const std::uint32_t begin = place.position() / fed::word_bytes * fed::word_bytes;
  const std::uint32_t bytes = round_up(place.position() + place.length() - begin, fed::word_bytes);
  const std::uint8_t* from = raw.bytes.data() + begin;
#if HWY_TARGET != HWY_SCALAR
  if (begin + bytes + stage_step <= raw.shape.bytes) {
    const hn::CappedTag<std::uint8_t, stage_step> d;
    const auto within_block = hn::And(hn::Iota(d, 0), hn::Set(d, 15));
    const auto order = hn::Xor(within_block, hn::Set(d, place.flip()));
    std::uint32_t done = 0;
    do {
      for (std::uint32_t i = done; i < done + stage_step; i += hn::Lanes(d)) {
        hn::StoreU(hn::TableLookupBytes(hn::LoadU(d, from + i), order), d, stage + i);
      }
      done += stage_step;
    } while (done < bytes);
    return bytes;
  }
#endif
  for (std::uint32_t i = 0; i < bytes; ++i) stage[i] = from[i ^ place.flip()];
  return bytes;
}

/// A channel of 8-bit groups, in stream order.
struct Staged {
  const std::uint8_t* groups;
  std::uint32_t end;  ///< of its digis, among those of all channels
  std::uint16_t first_strip;
  std::uint16_t factor;
};

/// One loop over the groups of all channels, which steps to the next channel without a branch. A group takes one store
/// to each column, of a whole vector; the next group overwrites what was too much.
void decode_groups(const Staged* channel, std::uint32_t done, std::uint32_t end, std::uint16_t* HWY_RESTRICT strips,
                   std::uint16_t* HWY_RESTRICT adcs) {
  const hn::CappedTag<std::uint16_t, decode_slack> d;
  const hn::Rebind<std::uint8_t, decltype(d)> narrow;
  const auto steps = hn::Iota(d, 0);
  for (const std::uint8_t* group = channel->groups; done < end;) {
    const std::uint32_t first = channel->first_strip + group[0];
    const std::uint32_t size = group_size(group[1]);
    const std::uint32_t stop = std::min(done + size, channel->end);
    const std::uint8_t* values = group + fed::group_header_bytes;
    std::uint32_t i = 0;
    do {
      hn::StoreU(hn::Add(steps, hn::Set(d, first + i)), d, strips + done + i);
      hn::StoreU(hn::Mul(hn::PromoteTo(d, hn::LoadU(narrow, values + i)), hn::Set(d, channel->factor)), d,
                 adcs + done + i);
      i += hn::Lanes(d);
    } while (HWY_UNLIKELY(done + i < stop));
    const auto was_last = static_cast<std::ptrdiff_t>(done + size >= channel->end);
    group = values + size + ((channel[1].groups - (values + size)) & -was_last);
    channel += was_last;
    done = stop;
  }
}

}  // namespace

void decode_channels(const RawEventView& raw, std::span<const ChannelPlace> places, const std::uint16_t* first_strips,
                     std::uint16_t* strips, std::uint16_t* adcs) {
  std::array<std::uint8_t, Tile::max_rows> busy;
  std::uint32_t busy_count = 0;
  for (std::uint32_t i = 0; i < places.size(); ++i) {
    busy[busy_count] = i;
    busy_count += places[i] != ChannelPlace{} ? 1 : 0;
  }

  // Channels are staged before any is decoded. Their cache misses then overlap, and no load waits for a store.
  std::array<std::uint8_t, std::size_t{Tile::max_rows} * most_staged_bytes> stage;
  std::array<Staged, Tile::max_rows + 1> staged;
  std::uint32_t done = 0;
  for (std::uint32_t next = 0; next < busy_count;) {
    std::uint8_t* free = stage.data();
    std::uint32_t count = 0;
    std::uint32_t end = done;
    for (; next < busy_count && is_8_bit_groups(places[busy[next]]); ++next) {
      const ChannelPlace place = places[busy[next]];
      end += place.digis();
      staged[count++] = {free + (place.position() % fed::word_bytes), end, first_strips[busy[next]],
                         static_cast<std::uint16_t>(1U << static_cast<unsigned>(place.packing()))};
      free += stage_channel(raw, place, free);
    }
    staged[count] = {free};
    decode_groups(staged.data(), done, end, strips, adcs);
    done = end;
    for (; next < busy_count && !is_8_bit_groups(places[busy[next]]); ++next) {
      decode_serially(raw.bytes.data(), places[busy[next]], first_strips[busy[next]], strips + done, adcs + done);
      done += places[busy[next]].digis();
    }
  }
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::cpu {

HWY_EXPORT(decode_channels);
HWY_EXPORT(instruction_set);

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

void decode_channels(const RawEventView& raw, std::span<const ChannelPlace> places, const std::uint16_t* first_strips,
                     std::uint16_t* strips, std::uint16_t* adcs) {
  HWY_DYNAMIC_DISPATCH(decode_channels)(raw, places, first_strips, strips, adcs);
}

}  // namespace stripunpack::cpu
#endif
