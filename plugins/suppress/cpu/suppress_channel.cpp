#include "plugins/suppress/cpu/suppress_channel.hpp"

#include <bit>
#include <functional>
#include <limits>

#include "plugins/suppress/cpu/restore_baseline.hpp"
#include "plugins/suppress/rules.hpp"

namespace stripunpack::cpu {
namespace {

using namespace suppression;

constexpr std::int16_t left_out = std::numeric_limits<std::int16_t>::max();

int count_below(const Values& values, int limit) {
  std::int16_t count = 0;
  for (const std::int16_t value : values)
    count = static_cast<std::int16_t>(count + (value < static_cast<std::int16_t>(limit) ? 1 : 0));
  return count;
}

/// Found bit by bit, which has no branch to mispredict.
int value_at_rank(const Values& values, int rank) {
  int found = -bias;
  for (int bit = 1 << (biased_bits - 1); bit != 0; bit /= 2)
    found += count_below(values, found + bit) <= rank ? bit : 0;
  return found;
}

int doubled_median(const Values& values) {
  const int count = count_below(values, left_out);
  return value_at_rank(values, (count - 1) / 2) + value_at_rank(values, count / 2);
}

int doubled_iterated_median(Values values, const StripNoise* strips, int offset) {
  for (std::uint32_t i = 0; i < strips_per_apv; ++i) values[i] = strips[i].is_bad() ? left_out : values[i];
  if (count_below(values, left_out) == 0) return offset;
  offset = doubled_median(values);
  for (int round = 1; round < iterated_medians; ++round) {
    for (std::uint32_t i = 0; i < strips_per_apv; ++i)
      values[i] = stands_out(values[i], offset, strips[i]) ? left_out : values[i];
    offset = doubled_median(values);
  }
  return offset;
}

/// Goes through an APV in windows of 16 strips, each with two neighbours on either side.
void keep_strips(const Values& values, const StripNoise* strips, std::uint32_t first_strip,
                 const SuppressConfig& config, KeptStrips& kept) {
  constexpr int window = 16;
  constexpr int margin = 2;
  constexpr int end = strips_per_apv;
  const auto value = [&](int i) { return i >= 0 && i < end ? values[i] : 0; };
  for (int first = 0; first < end; first += window) {
    Levels levels;
    for (int i = std::max(first - margin, 0); i < std::min(first + window + margin, end); ++i) {
      const auto bit = static_cast<unsigned>(i - first + margin);
      levels.set(bit, values[i], strips[i], config);
      levels.next_is_larger |= (value(i + 1) >= value(i - 1) ? 1U : 0U) << bit;
    }
    for (std::uint32_t left = (levels.kept() >> margin) % (1U << window); left != 0; left &= left - 1) {
      const int strip = first + std::countr_zero(left);
      kept.add(first_strip + strip, adc_of_kept(values[strip], config));
    }
  }
}

const StripNoise* strips_of(const Conditions& conditions, std::uint32_t row, std::uint32_t first_strip) {
  return &conditions.host().strips[(std::size_t{row} * strips_per_channel) + first_strip];
}

bool is_bad_apv(const StripNoise* strips) {
  return std::all_of(strips, strips + strips_per_apv, std::mem_fn(&StripNoise::is_bad));
}

bool is_restored_in_hybrid_mode(const Values& values, const StripNoise* strips) {
  return strips_per_apv - std::ranges::count(values, 0) > most_suppressed && !is_bad_apv(strips);
}

Values read_apv(const RawChannel& channel, std::uint32_t first, const Conditions& conditions,
                const SuppressConfig& config) {
  Values values;
  std::copy_n(channel.values + first, strips_per_apv, values.begin());
  if (channel.kind != ChannelKind::virgin_raw) return values;
  conditions.require_pedestals(channel.row);
  const std::uint16_t* pedestals =
      &conditions.host().pedestals[(std::size_t{channel.row} * strips_per_channel) + first];
  for (std::uint32_t i = 0; i < strips_per_apv; ++i)
    values[i] = static_cast<std::int16_t>(subtract_pedestal(values[i], pedestals[i], config));
  return values;
}

/// Subtracts the baseline of a raw APV, if it is to be restored.
bool restore(Values& values, const StripNoise* strips, int offset, const SuppressConfig& config) {
  if (config.hybrid ? !is_restored_in_hybrid_mode(values, strips)
                    : !config.restore_baseline || !baseline::is_dragged_down(offset) || is_bad_apv(strips)) {
    return false;
  }
  const Baseline found(values, strips);
  if (!config.hybrid && !found.is_distorted()) return false;
  found.subtract_from(values, offset);
  return true;
}

void suppress_whole_apv(Values values, const StripNoise* strips, std::uint32_t first, const SuppressConfig& config,
                        KeptStrips& kept) {
  if (!is_restored_in_hybrid_mode(values, strips)) {
    for (std::uint32_t i = 0; i < strips_per_apv; ++i) {
      if (values[i] > 0) kept.add(first + i, saturate(values[i]));
    }
    return;
  }
  // The values are even, so their common mode is whole, and drops out where there is a baseline.
  const Baseline found(values, strips);
  found.subtract_from(values, found.has_too_few_points() ? doubled_iterated_median(values, strips, 0) : 0);
  kept.restored_apvs |= 1U << (first / strips_per_apv);
  keep_strips(values, strips, first, config, kept);
}

}  // namespace

KeptStrips suppress_channel(const RawChannel& channel, const Conditions& conditions, const SuppressConfig& config) {
  KeptStrips kept;
  int offset = 0;
  for (std::uint32_t first = 0; first < strips_per_channel; first += strips_per_apv) {
    Values values = read_apv(channel, first, conditions, config);
    const StripNoise* strips = strips_of(conditions, channel.row, first);
    offset = config.iterated_median ? doubled_iterated_median(values, strips, offset) : doubled_median(values);
    if (restore(values, strips, offset, config)) {
      kept.restored_apvs |= 1U << (first / strips_per_apv);
    } else {
      for (std::int16_t& value : values) value = static_cast<std::int16_t>(subtract_common_mode(value, offset));
    }
    keep_strips(values, strips, first, config, kept);
  }
  return kept;
}

KeptStrips suppress_hybrid(const HybridChannel& channel, const Conditions& conditions, const SuppressConfig& config) {
  KeptStrips kept;
  const auto second_apv = std::ranges::partition_point(
      channel.strips, [](std::uint16_t strip) { return strip % strips_per_channel < strips_per_apv; });
  const auto middle = static_cast<std::uint32_t>(second_apv - channel.strips.begin());
  for (std::uint32_t first = 0; first < strips_per_channel; first += strips_per_apv) {
    const Range digis =
        first == 0 ? Range{0, middle} : Range{middle, static_cast<std::uint32_t>(channel.strips.size())};
    if (digis.size() <= most_suppressed) {
      for (std::uint32_t i = digis.begin; i < digis.end; ++i)
        kept.add(channel.strips[i] % strips_per_channel, saturate(channel.adcs[i]));
      continue;
    }
    Values values;
    values.fill(static_cast<std::int16_t>(from_hybrid(0)));
    for (std::uint32_t i = digis.begin; i < digis.end; ++i)
      values[channel.strips[i] % strips_per_apv] = static_cast<std::int16_t>(from_hybrid(channel.adcs[i]));
    suppress_whole_apv(values, strips_of(conditions, channel.row, first), first, config, kept);
  }
  return kept;
}

KeptStrips emulate_hybrid(const RawChannel& channel, const Conditions& conditions, const SuppressConfig& config) {
  KeptStrips kept;
  for (std::uint32_t first = 0; first < strips_per_channel; first += strips_per_apv) {
    Values values = read_apv(channel, first, conditions, config);
    const StripNoise* strips = strips_of(conditions, channel.row, first);
    for (std::int16_t& value : values) value = static_cast<std::int16_t>(to_hybrid(value));
    const int offset = doubled_median(values);
    if (offset < 2 * least_suppressed_median && !is_bad_apv(strips)) {
      for (std::uint32_t i = 0; i < strips_per_apv; ++i) kept.add(first + i, values[i]);
      continue;
    }
    for (std::int16_t& value : values) value = static_cast<std::int16_t>(2 * subtract_common_mode(value, offset));
    keep_strips(values, strips, first, config, kept);
  }
  return kept;
}

}  // namespace stripunpack::cpu
