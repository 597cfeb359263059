// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/cluster/cpu/select_live.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include "plugins/cluster/cpu/select_live.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::int32_t, decode_slack> ints;
constexpr hn::RebindToFloat<decltype(ints)> floats;
using Ints = hn::Vec<decltype(ints)>;
using Floats = hn::Vec<decltype(floats)>;

HWY_INLINE Ints load(const std::uint16_t* values) {
  return hn::PromoteTo(ints, hn::LoadU(hn::Rebind<std::uint16_t, decltype(ints)>(), values));
}

HWY_INLINE Ints to_8_bits(Ints adc, bool saturate) {
  if (!saturate) return hn::And(adc, hn::Set(ints, 0xFF));
  const Ints cut = hn::IfThenElse(hn::Eq(adc, hn::Set(ints, fed::adc_mask)), hn::Set(ints, 255), hn::Set(ints, 254));
  return hn::IfThenElse(hn::Gt(adc, hn::Set(ints, 255)), cut, adc);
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

std::uint32_t keep_live(const TileDigis& digis, const TileRules& rules, const float* weights, std::int32_t* words,
                        float* variances) {
  const ClusterConfig config = rules.config();
  std::uint32_t kept = 0;
  for (std::uint32_t i = 0; i < digis.count; i += hn::Lanes(ints)) {
    const Ints key = load(&digis.keys[i]);
    const Ints adc = to_8_bits(load(&digis.adcs[i]), config.saturate);
    const Floats signal = hn::ConvertTo(floats, adc);
    // Where the sign bit flags a bad strip, nothing else that comes of the noise is used.
    const Floats noise = hn::GatherIndex(floats, &rules.strips()->signed_noise, key);
    const Floats weight = hn::GatherIndex(floats, weights, hn::ShiftRight<7>(key));
    const auto is_bad = hn::Lt(hn::BitCast(ints, noise), hn::Zero(ints));
    const auto is_live = hn::And(hn::FirstN(ints, digis.count - i),
                                 hn::AndNot(is_bad, reaches(signal, noise, config.channel_threshold)));

    const Ints seed =
        hn::IfThenElseZero(reaches(signal, noise, config.seed_threshold), hn::Set(ints, LiveDigi::seed_flag));
    const Ints word = hn::Or(hn::Or(hn::ShiftLeft<LiveDigi::key_shift>(key), seed),
                             hn::Or(hn::ShiftLeft<LiveDigi::amplitude_shift>(amplitude_of(adc, signal, weight)), adc));
    hn::StoreU(hn::Compress(word, is_live), ints, words + kept);
    hn::StoreU(hn::Compress(hn::Mul(noise, noise), hn::RebindMask(floats, is_live)), floats, variances + kept);
    kept += hn::CountTrue(ints, is_live);
  }
  return kept;
}

HWY_INLINE Ints keys_at(const std::int32_t* words) {
  const hn::RebindToUnsigned<decltype(ints)> bits;
  return hn::BitCast(ints, hn::ShiftRight<LiveDigi::key_shift>(hn::BitCast(bits, hn::LoadU(ints, words))));
}

std::uint32_t find_runs(const std::int32_t* words, std::uint32_t count, std::int32_t* starts) {
  starts[0] = 0;
  std::uint32_t runs = count == 0 ? 0 : 1;
  for (std::uint32_t i = 1; i < count; i += hn::Lanes(ints)) {
    const Ints key = keys_at(words + i);
    const auto follows = hn::AndNot(hn::Eq(hn::And(key, hn::Set(ints, strips_per_channel - 1)), hn::Zero(ints)),
                                    hn::Eq(key, hn::Add(keys_at(words + i - 1), hn::Set(ints, 1))));
    const auto begins = hn::AndNot(follows, hn::FirstN(ints, count - i));
    hn::StoreU(hn::Compress(hn::Add(hn::Iota(ints, 0), hn::Set(ints, static_cast<std::int32_t>(i))), begins), ints,
               starts + runs);
    runs += hn::CountTrue(ints, begins);
  }
  starts[runs] = static_cast<std::int32_t>(count);
  return runs;
}

}  // namespace

void select_live(TileDigis& digis, const TileRules& rules, const float* weights, LiveRuns& live) {
  std::fill_n(&digis.keys[digis.count], decode_slack, 0);  // the spare lanes gather too
  auto* words = reinterpret_cast<std::int32_t*>(live.digis.data());
  live.runs = find_runs(words, keep_live(digis, rules, weights, words, live.variances.data()), live.starts.data());
}

}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::cpu {

HWY_EXPORT(select_live);

void select_live(TileDigis& digis, const TileRules& rules, const float* weights, LiveRuns& live) {
  HWY_DYNAMIC_DISPATCH(select_live)(digis, rules, weights, live);
}

}  // namespace stripunpack::cpu
#endif
