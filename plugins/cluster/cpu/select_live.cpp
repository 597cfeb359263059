// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/cluster/cpu/select_live.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include "plugins/cluster/cpu/select_live.hpp"
#include "plugins/unpack/cpu/store_chosen.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<std::int32_t, 16> ints;
constexpr hn::RebindToFloat<decltype(ints)> floats;
using Ints = hn::Vec<decltype(ints)>;
using Floats = hn::Vec<decltype(floats)>;

HWY_INLINE Ints load(const std::uint16_t* values) {
  return hn::PromoteTo(ints, hn::LoadU(hn::Rebind<std::uint16_t, decltype(ints)>(), values));
}

/// An integer is at least trunc(x) if the next one is above x.
HWY_INLINE auto reaches(Floats signal, Floats noise, float threshold) {
  return hn::RebindMask(ints, hn::Gt(hn::Add(signal, hn::Set(floats, 1)), hn::Mul(noise, hn::Set(floats, threshold))));
}

HWY_INLINE Ints amplitude_of(Ints adc, Floats signal, Floats weight) {
  const Floats scaled = hn::Add(hn::Mul(signal, weight), hn::Set(floats, 0.5F));
  const Ints cut = hn::IfThenElse(hn::RebindMask(ints, hn::Lt(scaled, hn::Set(floats, 1023))),
                                  hn::ConvertTo(ints, hn::Min(scaled, hn::Set(floats, 254))), hn::Set(ints, 255));
  return hn::IfThenElse(hn::Gt(adc, hn::Set(ints, 253)), adc, cut);
}

std::span<const std::int32_t> list_noise_lines(const TileDigis& digis, ForDigis<std::int32_t>& room) {
  const Ints line_bits = hn::Set(ints, -NoiseAhead::strips_per_line);
  std::size_t listed = std::min(digis.count, 1U);
  room[0] = digis.keys[0];
  for (std::size_t i = 1, count = digis.count; i < count; i += hn::Lanes(ints)) {
    const Ints line = hn::And(load(&digis.keys[i]), line_bits);
    const auto is_new = hn::And(hn::Gt(line, load(&digis.keys[i - 1])), hn::FirstN(ints, count - i));
    store_chosen(line, is_new, ints, &room[listed]);
    listed += hn::CountTrue(ints, is_new);
  }
  return std::span(room).first(listed);
}

void select_live(const TileDigis& digis, const TileRules& rules, const float* weights, LiveTile& live) {
  const ClusterConfig config = rules.config();
  auto* words = reinterpret_cast<std::int32_t*>(live.digis.data());
  const StripNoise* strips = rules.strips();
  const std::size_t count = digis.count;
  std::size_t kept = 0;
  // Gathers gain little on some processors, and lose much on others.
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t key = digis.keys[i];
    live.noises[i] = strips[key].signed_noise;
    live.weights[i] = weights[key / strips_per_apv];
  }
  for (std::size_t i = 0; i < count; i += hn::Lanes(ints)) {
    const Ints key = load(&digis.keys[i]);
    const Ints adc = hn::And(load(&digis.adcs[i]), hn::Set(ints, 0xFF));
    const Floats signal = hn::ConvertTo(floats, adc);
    // Where the sign bit flags a bad strip, nothing else that comes of the noise is used.
    const Floats noise = hn::LoadU(floats, &live.noises[i]);
    const Floats weight = hn::LoadU(floats, &live.weights[i]);
    const auto is_good = hn::AndNot(hn::Lt(hn::BitCast(ints, noise), hn::Zero(ints)), hn::FirstN(ints, count - i));
    const auto is_live = hn::And(is_good, reaches(signal, noise, config.channel_threshold));

    const Ints flags =
        hn::IfThenElseZero(reaches(signal, noise, config.seed_threshold), hn::Set(ints, LiveDigi::seed_flag));
    const Ints values = hn::Or(hn::ShiftLeft<LiveDigi::amplitude_shift>(amplitude_of(adc, signal, weight)), adc);
    const Ints word = hn::Or3(hn::ShiftLeft<LiveDigi::key_shift>(key), flags, values);
    store_chosen(word, is_live, ints, words + kept);
    store_chosen(hn::Mul(noise, noise), hn::RebindMask(floats, is_live), floats, &live.variances[kept]);
    kept += hn::CountTrue(ints, is_live);
  }
  live.count = kept;
}

}  // namespace
}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::cpu {

HWY_EXPORT(list_noise_lines);
HWY_EXPORT(select_live);

std::span<const std::int32_t> list_noise_lines(const TileDigis& digis, ForDigis<std::int32_t>& room) {
  return HWY_DYNAMIC_DISPATCH(list_noise_lines)(digis, room);
}

void select_live(const TileDigis& digis, const TileRules& rules, const float* weights, LiveTile& live) {
  HWY_DYNAMIC_DISPATCH(select_live)(digis, rules, weights, live);
}

}  // namespace stripunpack::cpu
#endif
