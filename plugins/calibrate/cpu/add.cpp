// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/calibrate/cpu/add.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include <array>
#include <cstring>

#include "plugins/calibrate/add.hpp"
#include "plugins/calibrate/rules.hpp"
#include "plugins/unpack/rules/values.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::calibration::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Apv = std::array<std::int16_t, strips_per_apv>;

template <fed::Packing Packing>
HWY_INLINE void split_apvs(const std::uint8_t* HWY_RESTRICT stream, Apv* HWY_RESTRICT apvs) {
  // Four values begin and end on whole bytes in every packing.
  constexpr std::uint32_t bits = fed::bits_of(Packing);
  for (std::size_t quad = 0; quad < strips_per_channel / 4; ++quad) {
    for (std::uint32_t i = 0; i < 4; ++i)
      apvs[i % 2][(2 * quad) + (i / 2)] =
          read_value(stream + (quad * bits / 2), i * bits / 8, i * bits % 8, 0, Packing);
  }
}

HWY_INLINE void read_apvs(const std::uint8_t* bytes, ChannelPlace place, Apv* apvs) {
  std::array<std::uint64_t, (2 * strips_per_channel / fed::word_bytes) + 1> words;
  const std::uint32_t lead = place.position() % fed::word_bytes;
  const std::size_t count = divide_up(lead + (strips_per_channel * fed::bits_of(place.packing()) / 8), fed::word_bytes);
  const std::uint8_t* from = bytes + place.position() - lead;
  const int turn = place.flip() == 3 ? 32 : 0;
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t word = 0;
    std::memcpy(&word, from + (i * sizeof word), sizeof word);
    words[i] = std::rotl(__builtin_bswap64(word), turn);
  }
  const std::uint8_t* stream = reinterpret_cast<const std::uint8_t*>(words.data()) + lead;
  switch (place.packing()) {
    using enum fed::Packing;
    case bits16: return split_apvs<bits16>(stream, apvs);
    case bits10: return split_apvs<bits10>(stream, apvs);
    case bits8_topbot: return split_apvs<bits8_topbot>(stream, apvs);
    default: return split_apvs<bits8_botbot>(stream, apvs);
  }
}

HWY_INLINE std::size_t count_below(const Apv& levels, int limit) {
  const hn::CappedTag<std::int16_t, strips_per_apv> d;
  const auto limits = hn::Set(d, static_cast<std::int16_t>(limit));
  std::size_t count = 0;
  for (std::size_t i = 0; i < strips_per_apv; i += hn::Lanes(d))
    count += hn::CountTrue(d, hn::Lt(hn::LoadU(d, &levels[i]), limits));
  return count;
}

/// Both are found bit by bit, which has no branch to mispredict, and side by side, which hides the latency.
HWY_INLINE int middle_levels_of(const Apv& levels) {
  int lower = -bias;
  int upper = -bias;
  for (int bit = 1 << (biased_bits - 1); bit != 0; bit /= 2) {
    lower += bit * static_cast<int>(count_below(levels, lower + bit) <= middle_rank);
    upper += bit * static_cast<int>(count_below(levels, upper + bit) <= middle_rank + 1);
  }
  return lower + upper;
}

void add_deviations(const std::int16_t* values, std::uint32_t apv, SumsView& sums) {
  const std::int16_t* provisional = &sums.provisional[apv * strips_per_apv];
  Apv levels;
  for (std::size_t i = 0; i < strips_per_apv; ++i) levels[i] = level_of(values[i], provisional[i]);
  const int middle = middle_levels_of(levels);
  sums.middle_levels[apv] += middle;
  std::uint64_t* squares = &sums.deviations_squared[apv * strips_per_apv];
  for (std::size_t i = 0; i < strips_per_apv; ++i) squares[i] += deviation_squared(levels[i], middle);
}

HWY_INLINE void add_apv(const Apv& values, std::uint32_t apv, SumsView& sums, HeldView& held) {
  const std::uint32_t first = apv * strips_per_apv;
  const std::uint32_t events = ++sums.events[apv];
  std::uint32_t* totals = &sums.values[first];
  if (events == 1) {
    sums.middle_levels[apv] = 0;
    std::fill_n(totals, strips_per_apv, 0);
    std::fill_n(&sums.deviations_squared[first], strips_per_apv, 0);
  }
  for (std::size_t i = 0; i < strips_per_apv; ++i) totals[i] += values[i];
  if (events > held_events) return add_deviations(values.data(), apv, sums);

  std::ranges::copy(values, held.of(apv, events - 1));
  if (events < held_events) return;
  std::transform(totals, totals + strips_per_apv, &sums.provisional[first], provisional_pedestal);
  for (std::uint32_t event = 0; event < held_events; ++event) add_deviations(held.of(apv, event), apv, sums);
}

void add_rows(const Addition& addition, Range rows) {
  SumsView sums = addition.sums;
  HeldView held = addition.held;
  for (std::uint32_t event = 0; event < addition.locs.shape.events; ++event) {
    const ChannelPlace* places = &addition.locs.places[event * addition.locs.shape.rows];
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      if (!is_summed(places[row], sums.events[row * apvs_per_channel])) continue;
      std::array<Apv, apvs_per_channel> apvs;
      read_apvs(addition.raw.bytes.data(), places[row], apvs.data());
      for (std::uint32_t i = 0; i < apvs_per_channel; ++i) add_apv(apvs[i], (row * apvs_per_channel) + i, sums, held);
    }
  }
}

}  // namespace
}  // namespace stripunpack::calibration::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack::calibration {

HWY_EXPORT(add_rows);

void add_on_cpu(const Addition& addition, const Stream& /*stream*/) {
  constexpr std::uint32_t rows_at_once = 16;
  const std::uint32_t rows = addition.locs.shape.rows;
  for (std::uint32_t first = addition.part * rows_at_once; first < rows; first += addition.parts * rows_at_once)
    HWY_DYNAMIC_DISPATCH(add_rows)(addition, {first, std::min(first + rows_at_once, rows)});
}

}  // namespace stripunpack::calibration
#endif
