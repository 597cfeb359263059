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

/// A channel that gives digis. Its groups lie from `begin` to `end`.
struct Busy {
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t first_strip;
  std::uint32_t index;
};

#if HWY_TARGET == HWY_SCALAR

// Without vectors there is no shuffle.
constexpr bool is_vectorised(ChannelPlace /*place*/) { return false; }
std::size_t decode_groups(const std::uint8_t*, ChannelPlace, std::span<const Busy>, std::uint16_t*, std::uint16_t*) {
  return 0;
}

#else

bool is_vectorised(ChannelPlace place) {
  return place.kind() == ChannelKind::zero_suppressed && place.packing() < fed::Packing::bits10;
}

constexpr std::uint32_t step = 8;

/// For each flip and each position within a word, the shuffle that takes `step` stream bytes from that word and the
/// next, and widens them to 16 bits. A buffer's trailer is the next word of its last.
constexpr auto shuffles = [] {
  constexpr std::uint8_t zero = 0x80;
  std::array<std::array<std::uint8_t, 2 * step>, 2 * fed::word_bytes> all{};
  for (std::uint32_t index = 0; index < all.size(); ++index) {
    for (std::uint32_t i = 0; i < step; ++i) {
      all[index][2 * i] = ((index % fed::word_bytes) + i) ^ (index < fed::word_bytes ? 3U : 7U);
      all[index][(2 * i) + 1] = zero;
    }
  }
  return all;
}();

constexpr std::size_t all_if_negative(std::size_t difference) { return -(difference >> 63U); }

/// Decodes channels that are all read `like` one, in one loop over their groups, which steps to the next channel
/// without a branch. A group takes one store to each column; the next overwrites what was too much. Returns the digis.
std::size_t decode_groups(const std::uint8_t* bytes, ChannelPlace like, std::span<const Busy> channels,
                          std::uint16_t* HWY_RESTRICT strips, std::uint16_t* HWY_RESTRICT adcs) {
  const hn::Full128<std::uint16_t> d;
  const hn::Full128<std::uint8_t> d8;
  const std::size_t flip = like.flip();
  const auto* own_shuffles = &shuffles[flip == 3 ? 0 : fed::word_bytes];
  const auto factor = hn::Set(d, 1U << static_cast<unsigned>(like.packing()));
  const auto steps = hn::Iota(d, 0);
  const Busy* channel = channels.data();
  std::size_t done = 0;
  std::size_t end = channel->end;
  // A group is its first strip, its size and its values. Each turn waits for the size, so the way to the next is short.
  for (std::size_t size_at = channel->begin + 1; channel != std::to_address(channels.end());) {
    const std::size_t values = size_at + 1;
    const auto shuffle = hn::LoadU(d8, own_shuffles[values % fed::word_bytes].data());
    const auto store = [&, first = channel->first_strip + bytes[(size_at - 1) ^ flip]](std::size_t i) {
      const auto words = hn::LoadU(d8, bytes + (values - (values % fed::word_bytes)) + i);
      hn::StoreU(hn::Mul(hn::BitCast(d, hn::TableLookupBytesOr0(words, shuffle)), factor), d, adcs + done + i);
      hn::StoreU(hn::Add(steps, hn::Set(d, first + i)), d, strips + done + i);
    };
    std::size_t size = bytes[size_at ^ flip];
    store(0);
    if (HWY_UNLIKELY(size - 1 >= step || values + size > end)) {
      size = std::min<std::size_t>(group_size(size), end - values);
      for (std::size_t i = step; i < size; i += step) store(i);
    }
    done += size;
    const std::size_t if_last = all_if_negative(end - values - 1 - size);
    size_at = values + size + 1 + ((channel[1].begin - end) & if_last);
    end += (channel[1].end - end) & if_last;
    channel -= static_cast<std::ptrdiff_t>(if_last);
  }
  return done;
}

#endif

void decode_channels(const RawEventView& raw, std::span<const ChannelPlace> places, const std::uint16_t* first_strips,
                     std::uint16_t* strips, std::uint16_t* adcs) {
  const std::uint8_t* bytes = raw.bytes.data();
  std::array<Busy, Tile::max_rows + 1> busy;
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < places.size(); ++i) {
    const ChannelPlace place = places[i];
    busy[count] = {place.position(), place.position() + place.length(), first_strips[i], i};
    count += static_cast<std::size_t>(place != ChannelPlace{});
    __builtin_prefetch(bytes + place.position());
  }
  busy[count] = {};

  std::size_t done = 0;
  for (std::size_t first = 0, end = 1; first < count; first = end++) {
    const ChannelPlace place = places[busy[first].index];
    if (is_vectorised(place)) {
      while (end < count && places[busy[end].index].is_read_like(place)) ++end;
      done += decode_groups(bytes, place, std::span(busy).subspan(first, end - first), strips + done, adcs + done);
    } else {
      decode_serially(bytes, place, busy[first].first_strip, strips + done, adcs + done);
      done += place.digis();
    }
  }
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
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
