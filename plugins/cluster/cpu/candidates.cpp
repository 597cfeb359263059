// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/cluster/cpu/candidates.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include "plugins/cluster/cpu/candidates.hpp"
#include "plugins/unpack/cpu/store_chosen.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<std::uint32_t, 16> words;
constexpr hn::RebindToSigned<decltype(words)> ints;
constexpr hn::RebindToFloat<decltype(words)> floats;
using Words = hn::Vec<decltype(words)>;
using Floats = hn::Vec<decltype(floats)>;
using Mask = hn::Mask<decltype(words)>;

// The rules add a candidate's variances as floats in strip order. Here they are cut to whole *units*, which add up in
// any order. While the sum of n of them is below `most_units`, the cuts lose less than n units and the floats round
// by less than n / 8, so the sum of the rules lies between this one less n and this one plus 2 n.
constexpr float units_per_variance = 128;
constexpr std::uint32_t most_units = 1U << 21U;
constexpr std::uint32_t seeds_shift = 20;
static_assert(max_strips_per_module * 255 < 1U << seeds_shift && max_strips_per_module < ~0U / most_units);

HWY_INLINE Words all(std::uint32_t value) { return hn::Set(words, value); }
HWY_INLINE Floats to_floats(Words values) { return hn::ConvertTo(floats, hn::BitCast(ints, values)); }
HWY_INLINE Words load(const LiveDigi* digis) { return hn::LoadU(words, &digis->word); }
HWY_INLINE Words differences(const std::uint32_t* sums) {
  return hn::Sub(hn::LoadU(words, sums + 1), hn::LoadU(words, sums));
}

/// Stores for each lane the sum of `total` and the lanes up to it. `total` has one value in all lanes, and grows.
HWY_INLINE void accumulate(Words sums, Words& total, std::uint32_t* to) {
  const Words last = all(hn::Lanes(words) - 1);
  for (std::uint32_t distance = 1; distance < hn::Lanes(words); distance *= 2) {
    const auto earlier = hn::IndicesFromVec(words, hn::And(hn::Iota(words, -distance), last));
    sums = hn::Add(sums,
                   hn::IfThenElseZero(hn::Gt(hn::Iota(words, 1), all(distance)), hn::TableLookupLanes(sums, earlier)));
  }
  hn::StoreU(hn::Add(total, sums), words, to);
  total = hn::Add(total, hn::TableLookupLanes(sums, hn::IndicesFromVec(words, last)));
}

void sum_up(const LiveTile& live, Sieve& room) {
  const hn::Rebind<std::uint8_t, decltype(words)> bytes;
  Words signals = all(0);
  Words variances = all(0);
  room.before_digi.signals[0] = room.before_digi.variances[0] = 0;
  for (std::size_t i = 0, count = live.count; i < count; i += hn::Lanes(words)) {
    const Words digi = load(&live.digis[i]);
    const Words seed = hn::IfThenElseZero(hn::TestBit(digi, all(LiveDigi::seed_flag)), all(1U << seeds_shift));
    const Floats units = hn::Mul(hn::LoadU(floats, &live.variances[i]), hn::Set(floats, units_per_variance));
    accumulate(hn::OrAnd(seed, digi, all(0xFF)), signals, &room.before_digi.signals[i + 1]);
    accumulate(hn::BitCast(words, hn::ConvertTo(ints, hn::Min(units, hn::Set(floats, most_units)))), variances,
               &room.before_digi.variances[i + 1]);
    hn::StoreU(hn::TruncateTo(bytes, hn::ShiftRight<LiveDigi::amplitude_shift>(digi)), bytes, &room.amplitudes[i]);
  }
}

/// Most digis are too far from the one before them to be bridged, or too near not to be. The rules decide on the rest.
void mark_firsts(const LiveTile& live, const TileRules& rules, Sieve& room) {
  const Words longest = all(longest_gap(rules.config()));
  const Words most_holes = all(rules.config().max_holes);
  std::size_t doubts = 0;
  for (std::size_t i = 1, count = live.count; i < count; i += hn::Lanes(words)) {
    const Words key_before = hn::ShiftRight<LiveDigi::key_shift>(load(&live.digis[i - 1]));
    const Words key = hn::ShiftRight<LiveDigi::key_shift>(load(&live.digis[i]));
    const Words gap = hn::Sub(hn::Sub(key, key_before), all(1));
    const Mask is_far = hn::Gt(gap, longest);
    const Mask changes_row = hn::Gt(hn::Xor(key, key_before), all(strips_per_channel - 1));
    const Mask may_break = hn::And(hn::Or(hn::Gt(gap, most_holes), changes_row), hn::FirstN(words, count - i));
    const Mask is_doubtful = hn::AndNot(is_far, may_break);
    hn::StoreU(hn::VecFromMask(words, is_far), words, &room.is_first[i]);
    store_chosen(hn::Add(hn::Iota(words, 0), all(i)), is_doubtful, words, &room.doubtful[doubts]);
    doubts += hn::CountTrue(words, is_doubtful);
  }
  for (const std::uint32_t i : std::span(room.doubtful).first(doubts))
    room.is_first[i] = rules.is_bridged(live.digis[i - 1].key(), live.digis[i].key()) ? 0 : ~0U;
  room.is_first[0] = room.is_first[live.count] = ~0U;
}

/// Returns the number of candidates. The end of the digis is listed like the beginning of another.
std::size_t list_candidates(std::size_t digis, Sieve& room) {
  std::size_t listed = 0;
  for (std::size_t i = 0; i <= digis; i += hn::Lanes(words)) {
    const Mask is_first =
        hn::And(hn::MaskFromVec(hn::LoadU(words, &room.is_first[i])), hn::FirstN(words, digis + 1 - i));
    store_chosen(hn::Add(hn::Iota(words, 0), all(i)), is_first, words, &room.begins[listed]);
    store_chosen(hn::LoadU(words, &room.before_digi.signals[i]), is_first, words,
                 &room.before_candidate.signals[listed]);
    store_chosen(hn::LoadU(words, &room.before_digi.variances[i]), is_first, words,
                 &room.before_candidate.variances[listed]);
    listed += hn::CountTrue(words, is_first);
  }
  return listed - 1;
}

/// The test of the cluster threshold, as the rules make it. Rounding keeps order, so bounds of the variance decide it.
HWY_INLINE Mask passes(Words units, Floats charge, float threshold) {
  const Floats variance = hn::Mul(to_floats(units), hn::Set(floats, 1 / units_per_variance));
  return hn::RebindMask(words,
                        hn::Le(hn::Mul(variance, hn::Set(floats, threshold * threshold)), hn::Mul(charge, charge)));
}

Sifted sift_candidates(const LiveTile& live, const TileRules& rules, Sieve& room) {
  sum_up(live, room);
  mark_firsts(live, rules, room);
  const std::size_t count = list_candidates(live.count, room);
  const float threshold = rules.config().cluster_threshold;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; i += hn::Lanes(words)) {
    const Words begin = hn::LoadU(words, &room.begins[i]);
    const Words size = differences(&room.begins[i]);
    const Words signal = differences(&room.before_candidate.signals[i]);
    const Words units = hn::Min(differences(&room.before_candidate.variances[i]), all(most_units));
    const Floats charge = to_floats(hn::And(signal, all((1U << seeds_shift) - 1)));

    const Mask has_seed = hn::And(hn::Gt(signal, all((1U << seeds_shift) - 1)), hn::FirstN(words, count - i));
    const Mask may_pass = hn::And(has_seed, passes(hn::Sub(units, size), charge, threshold));
    const Mask must_pass =
        hn::And(hn::Lt(units, all(most_units)), passes(hn::Add(units, hn::Add(size, size)), charge, threshold));
    const Words word = hn::Or3(begin, hn::ShiftLeft<Candidate::end_shift>(hn::Add(begin, size)),
                               hn::IfThenZeroElse(must_pass, all(Candidate::close_call_flag)));
    store_chosen(word, may_pass, words, &room.kept[kept].word);
    kept += hn::CountTrue(words, may_pass);
  }
  return {std::span(room.kept).first(kept), room.amplitudes.data()};
}

}  // namespace
}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::cpu {

HWY_EXPORT(sift_candidates);

Sifted sift_candidates(const LiveTile& live, const TileRules& rules, Sieve& room) {
  return HWY_DYNAMIC_DISPATCH(sift_candidates)(live, rules, room);
}

}  // namespace stripunpack::cpu
#endif
