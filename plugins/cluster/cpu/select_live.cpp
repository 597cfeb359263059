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

/// Marks a word whose digi is live, in a bit that `LiveDigi` leaves free.
constexpr int live_shift = 17;

void judge_digis(const TileDigis& digis, const TileRules& rules, const float* weights, LiveRuns& live) {
  const ClusterConfig config = rules.config();
  auto* words = reinterpret_cast<std::int32_t*>(live.digis.data());
  for (std::uint32_t i = 0; i < digis.count; i += hn::Lanes(ints)) {
    const Ints key = load(&digis.keys[i]);
    const Ints adc = hn::And(load(&digis.adcs[i]), hn::Set(ints, 0xFF));
    const Floats signal = hn::ConvertTo(floats, adc);
    // Where the sign bit flags a bad strip, nothing else that comes of the noise is used.
    const Floats noise = hn::GatherIndex(floats, &rules.strips()->signed_noise, key);
    const Floats weight = hn::GatherIndex(floats, weights, hn::ShiftRight<7>(key));
    const auto is_live =
        hn::AndNot(hn::Lt(hn::BitCast(ints, noise), hn::Zero(ints)), reaches(signal, noise, config.channel_threshold));

    const Ints flags =
        hn::Or(hn::IfThenElseZero(is_live, hn::Set(ints, 1 << live_shift)),
               hn::IfThenElseZero(reaches(signal, noise, config.seed_threshold), hn::Set(ints, LiveDigi::seed_flag)));
    const Ints values = hn::Or(hn::ShiftLeft<LiveDigi::amplitude_shift>(amplitude_of(adc, signal, weight)), adc);
    hn::StoreU(hn::Or(hn::Or(hn::ShiftLeft<LiveDigi::key_shift>(key), flags), values), ints, words + i);
    hn::StoreU(hn::Mul(noise, noise), floats, &live.variances[i]);
  }
}

/// Drops the digis that are not live and notes the runs, without a branch.
void close_gaps(std::uint32_t count, LiveRuns& live) {
  std::size_t kept = 0;
  std::size_t runs = 0;
  std::uint32_t follower = ~0U;  // the key that would continue the run
  for (std::uint32_t i = 0; i < count; ++i) {
    const LiveDigi digi = live.digis[i];
    const std::uint32_t is_live = digi.word >> live_shift & 1U;
    live.digis[kept] = digi;
    live.variances[kept] = live.variances[i];
    live.starts[runs] = kept;
    runs += is_live & static_cast<std::uint32_t>(digi.key() != follower);
    kept += is_live;
    // After a digi that is not live, or the last strip of a channel, this is no key that can still come.
    follower = (digi.key() & ~0xFFU) | ((digi.key() + is_live) & 0xFFU);
  }
  live.starts[runs] = kept;
  live.runs = runs;
}

void select_live(TileDigis& digis, const TileRules& rules, const float* weights, LiveRuns& live) {
  std::fill_n(&digis.keys[digis.count], decode_slack, 0);  // the spare lanes gather too
  for (std::uint32_t i = 0; i < digis.count; i += 2) __builtin_prefetch(&rules.strips()[digis.keys[i]]);
  judge_digis(digis, rules, weights, live);
  close_gaps(digis.count, live);
}

}  // namespace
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
