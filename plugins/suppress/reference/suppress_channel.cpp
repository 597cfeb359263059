#include "plugins/suppress/reference/suppress_channel.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "plugins/suppress/reference/restore_baseline.hpp"

namespace stripunpack::reference {
namespace {

Apv read_apv(const RawChannel& channel, std::size_t apv, const HostCalibrations& calibrations,
             const SuppressConfig& config) {
  Apv strips;
  for (std::size_t strip = apv * strips_per_apv; strips.size() < strips_per_apv; ++strip) {
    const std::size_t index = (std::size_t{channel.row} * strips_per_channel) + strip;
    int value = channel.values[strip];
    if (channel.kind == ChannelKind::virgin_raw) {
      const int pedestal = calibrations.pedestals[index];
      value -= pedestal > 895 ? pedestal - 1024 : pedestal;
      if (config.pedestal_floor && value < 0) value = 0;
    }
    strips.push_back({value, calibrations.strips[index].noise(), calibrations.strips[index].is_bad()});
  }
  return strips;
}

float median(Apv strips) {
  std::ranges::sort(strips, {}, &Strip::value);
  const int middle_two = strips[(strips.size() - 1) / 2].value + strips[strips.size() / 2].value;
  return static_cast<float>(middle_two) / 2;
}

float iterated_median(Apv strips, float if_all_are_bad) {
  std::erase_if(strips, [](const Strip& strip) { return strip.is_bad; });
  if (strips.empty()) return if_all_are_bad;
  float offset = median(strips);
  for (int round = 0; round < 2; ++round) {
    std::erase_if(strips,
                  [&](const Strip& strip) { return static_cast<float>(strip.value) - offset > 2 * strip.noise; });
    offset = median(strips);
  }
  return offset;
}

/// The FED's algorithm 4.
bool is_kept(const Apv& strips, int here, const SuppressConfig& config) {
  const auto inside = [&](int i) { return i >= 0 && std::cmp_less(i, strips.size()); };
  const auto value = [&](int i) { return inside(i) ? strips[i].value : 0; };
  const auto reaches = [&](int i, float factor) {
    return inside(i) && value(i) >= std::trunc(static_cast<double>(factor * strips[i].noise) + 0.5 + 0.000001);
  };
  const auto is_high = [&](int i) { return reaches(i, config.high_threshold); };
  const auto is_low = [&](int i) { return reaches(i, config.low_threshold) || is_high(i); };
  const auto supports = [&](int side) {
    return is_high(here + side) || (is_low(here + side) && is_low(here + (2 * side)));
  };

  if (is_high(here)) return true;
  if (is_low(here)) return is_low(value(here + 1) >= value(here - 1) ? here + 1 : here - 1);
  return supports(-1) && supports(1);
}

int adc_of(int value) {
  if (value < 0) return 0;
  if (value <= 253) return value;
  return value == 1023 ? 255 : 254;
}

void subtract(Apv& strips, float common_mode) {
  for (Strip& strip : strips) strip.value = static_cast<int>(static_cast<float>(strip.value) - common_mode);
}

bool is_bad(const Apv& strips) { return std::ranges::all_of(strips, &Strip::is_bad); }

bool is_restored_in_hybrid_mode(const Apv& strips) {
  return !is_bad(strips) && std::ranges::count_if(strips, [](const Strip& strip) { return strip.value != 0; }) > 64;
}

void keep_strips(const Apv& strips, std::uint32_t apv, const SuppressConfig& config, KeptStrips& kept) {
  for (int i = 0; std::cmp_less(i, strips.size()); ++i) {
    if (is_kept(strips, i, config)) kept.add((apv * strips_per_apv) + i, adc_of(strips[i].value));
  }
}

/// For an APV that was sent whole.
void suppress_whole_apv(Apv strips, std::uint32_t apv, const SuppressConfig& config, KeptStrips& kept) {
  if (is_restored_in_hybrid_mode(strips)) {
    restore_baseline(strips, iterated_median(strips, 0));
    kept.restored_apvs |= 1U << apv;
    keep_strips(strips, apv, config, kept);
    return;
  }
  for (std::uint32_t i = 0; i < strips_per_apv; ++i) {
    if (strips[i].value > 0) kept.add((apv * strips_per_apv) + i, adc_of(strips[i].value));
  }
}

}  // namespace

KeptStrips suppress_channel(const RawChannel& channel, const Conditions& conditions, const SuppressConfig& config) {
  if (channel.kind == ChannelKind::virgin_raw) conditions.require_pedestals(channel.row);
  KeptStrips kept;
  float offset = 0;
  for (std::uint32_t apv = 0; apv < apvs_per_channel; ++apv) {
    Apv strips = read_apv(channel, apv, conditions.host(), config);
    offset = config.iterated_median ? iterated_median(strips, offset) : median(strips);
    if (config.hybrid ? is_restored_in_hybrid_mode(strips)
                      : config.restore_baseline && !is_bad(strips) && offset < -20 && is_distorted(strips)) {
      restore_baseline(strips, offset);
      kept.restored_apvs |= 1U << apv;
    } else {
      subtract(strips, offset);
    }
    keep_strips(strips, apv, config, kept);
  }
  return kept;
}

KeptStrips suppress_hybrid(const HybridChannel& channel, const Conditions& conditions, const SuppressConfig& config) {
  KeptStrips kept;
  for (std::uint32_t apv = 0; apv < apvs_per_channel; ++apv) {
    std::vector<std::size_t> digis;
    for (std::size_t i = 0; i < channel.strips.size(); ++i) {
      if (channel.strips[i] % strips_per_channel / strips_per_apv == apv) digis.push_back(i);
    }
    if (digis.size() <= 64) {
      for (const std::size_t i : digis) kept.add(channel.strips[i] % strips_per_channel, adc_of(channel.adcs[i]));
      continue;
    }
    Apv strips;
    const std::size_t first = (std::size_t{channel.row} * strips_per_channel) + (apv * strips_per_apv);
    for (const StripNoise strip : std::span(conditions.host().strips).subspan(first, strips_per_apv))
      strips.push_back({-1024, strip.noise(), strip.is_bad()});
    for (const std::size_t i : digis) strips[channel.strips[i] % strips_per_apv].value = (2 * channel.adcs[i]) - 1024;
    suppress_whole_apv(std::move(strips), apv, config, kept);
  }
  return kept;
}

KeptStrips emulate_hybrid(const RawChannel& channel, const Conditions& conditions, const SuppressConfig& config) {
  conditions.require_pedestals(channel.row);
  KeptStrips kept;
  for (std::uint32_t apv = 0; apv < apvs_per_channel; ++apv) {
    Apv strips = read_apv(channel, apv, conditions.host(), config);
    for (Strip& strip : strips) strip.value = (strip.value + 1024) / 2;
    const float common_mode = median(strips);
    const bool is_sent_whole = !is_bad(strips) && common_mode < 502;
    if (!is_sent_whole) {
      subtract(strips, common_mode);
      for (Strip& strip : strips) strip.value *= 2;
    }
    for (int i = 0; std::cmp_less(i, strips.size()); ++i) {
      if (is_sent_whole || is_kept(strips, i, config))
        kept.add((apv * strips_per_apv) + i, std::max(strips[i].value, 0));
    }
  }
  return kept;
}

}  // namespace stripunpack::reference
