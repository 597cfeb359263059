#include "plugins/suppress/cpu/suppress_channel.hpp"

#include <bit>
#include <limits>

#include "plugins/suppress/rules.hpp"

namespace stripunpack::cpu {
namespace {

using namespace suppression;

/// 16 bits each, so that the compiler's vectors hold many.
using Values = std::array<std::int16_t, strips_per_apv>;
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
void keep_strips(const Values& values, const StripNoise* strips, int first_strip, const SuppressConfig& config,
                 KeptStrips& kept) {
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
      kept.strip[kept.count] = first_strip + strip;
      kept.adc[kept.count++] = saturate(values[strip]);
    }
  }
}

}  // namespace

KeptStrips suppress_channel(const RawChannel& channel, const Conditions& conditions, const SuppressConfig& config) {
  const bool is_virgin = channel.kind == ChannelKind::virgin_raw;
  if (is_virgin) conditions.require_pedestals(channel.row);
  const HostCalibrations& calibrations = conditions.host();
  KeptStrips kept;
  int offset = 0;
  for (std::uint32_t first = 0; first < strips_per_channel; first += strips_per_apv) {
    const std::size_t index = (std::size_t{channel.row} * strips_per_channel) + first;
    Values values;
    for (std::uint32_t i = 0; i < strips_per_apv; ++i) {
      const int value = channel.values[first + i];
      values[i] = static_cast<std::int16_t>(
          is_virgin ? subtract_pedestal(value, calibrations.pedestals[index + i], config) : value);
    }
    const StripNoise* strips = &calibrations.strips[index];
    offset = config.iterated_median ? doubled_iterated_median(values, strips, offset) : doubled_median(values);
    for (std::int16_t& value : values) value = static_cast<std::int16_t>(subtract_common_mode(value, offset));
    keep_strips(values, strips, static_cast<int>(first), config, kept);
  }
  return kept;
}

}  // namespace stripunpack::cpu
