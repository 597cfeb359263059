// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/unpack/cpu/decode_channels.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include "plugins/unpack/cpu/decode.hpp"
#include "plugins/unpack/rules/values.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Copies `StagedDigis::slack` digis, which is all for most channels. The next channel overwrites what was too much.
HWY_INLINE void unstage(const std::uint16_t* staged, std::uint16_t first_strip, fed::Packing packing,
                        std::uint16_t* strips, std::uint16_t* adcs) {
  const hn::CappedTag<std::uint16_t, StagedDigis::slack> d;
  for (std::size_t i = 0; i < StagedDigis::slack; i += hn::Lanes(d)) {
    const auto digis = hn::LoadU(d, staged + i);
    hn::StoreU(hn::Add(hn::ShiftRight<StagedDigis::strip_shift>(digis), hn::Set(d, first_strip)), d, strips + i);
    hn::StoreU(hn::ShiftLeftSame(hn::And(digis, hn::Set(d, 0xFF)), static_cast<int>(packing)), d, adcs + i);
  }
}

HWY_NOINLINE void decode_any(const DigiSource& source, ChannelPlace place, const std::uint16_t* staged,
                             std::uint32_t first_strip, std::uint16_t* strips, std::uint16_t* adcs) {
  if (!StagedDigis::holds(place.kind(), place.packing())) {
    decode_serially(source.raw.bytes.data(), place, first_strip, strips, adcs);
    return;
  }
  for (std::size_t i = 0; i < place.digis(); i += StagedDigis::slack)
    unstage(staged + i, first_strip, place.packing(), strips + i, adcs + i);
}

void decode_channels(const DigiSource& source, std::uint32_t event, Range rows, const std::uint8_t* pairs,
                     std::uint16_t* strips, std::uint16_t* adcs) {
  constexpr std::size_t digis_ahead = 512;
  const ChannelPlace* places = source.locs.places.data() + (event * source.locs.shape.rows) + rows.begin;
  const std::uint32_t* starts = source.staged.starts(event) + rows.begin;
  const std::uint16_t* all_staged = source.staged.digis();
  for (std::size_t row = 0, count = rows.size(); row < count; ++row) {
    __builtin_prefetch(strips + digis_ahead, 1);
    __builtin_prefetch(adcs + digis_ahead, 1);
    const ChannelPlace place = places[row];
    const std::uint16_t* staged = all_staged + starts[row];
    const std::uint32_t first_strip = pairs[row] * strips_per_channel;
    // A channel without digis is copied too, which costs less than a branch that nothing predicts.
    if (HWY_LIKELY(place.kind() == ChannelKind::zero_suppressed && place.packing() == fed::Packing::bits8 &&
                   place.digis() <= StagedDigis::slack)) {
      unstage(staged, first_strip, fed::Packing::bits8, strips, adcs);
    } else {
      decode_any(source, place, staged, first_strip, strips, adcs);
    }
    strips += place.digis();
    adcs += place.digis();
  }
}

void describe_channels(std::span<const ChannelPlace> places, ChannelKind* HWY_RESTRICT kinds,
                       fed::Packing* HWY_RESTRICT packings) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    kinds[i] = places[i].kind();
    packings[i] = places[i].packing();
  }
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::cpu {

HWY_EXPORT(decode_channels);
HWY_EXPORT(describe_channels);
HWY_EXPORT(instruction_set);

void describe_channels(std::span<const ChannelPlace> places, ChannelKind* kinds, fed::Packing* packings) {
  HWY_DYNAMIC_DISPATCH(describe_channels)(places, kinds, packings);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

void decode_channels(const DigiSource& source, std::uint32_t event, Range rows, const std::uint8_t* pairs,
                     std::uint16_t* strips, std::uint16_t* adcs) {
  HWY_DYNAMIC_DISPATCH(decode_channels)(source, event, rows, pairs, strips, adcs);
}

}  // namespace stripunpack::cpu
#endif
