#include "plugins/suppress/reference/suppress_channel.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace stripunpack::reference {
namespace {

struct Strip {
  int value;
  float noise;
  bool is_bad;
};

using Apv = std::vector<Strip>;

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

std::uint8_t adc_of(int value) {
  if (value < 0) return 0;
  if (value <= 253) return value;
  return value == 1023 ? 255 : 254;
}

}  // namespace

KeptStrips suppress_channel(const RawChannel& channel, const Conditions& conditions, const SuppressConfig& config) {
  if (channel.kind == ChannelKind::virgin_raw) conditions.require_pedestals(channel.row);
  KeptStrips kept;
  float offset = 0;
  for (std::size_t apv = 0; apv < apvs_per_channel; ++apv) {
    Apv strips = read_apv(channel, apv, conditions.host(), config);
    offset = config.iterated_median ? iterated_median(strips, offset) : median(strips);
    for (Strip& strip : strips) strip.value = static_cast<int>(static_cast<float>(strip.value) - offset);
    for (int i = 0; std::cmp_less(i, strips.size()); ++i) {
      if (!is_kept(strips, i, config)) continue;
      kept.strip[kept.count] = (apv * strips_per_apv) + i;
      kept.adc[kept.count++] = adc_of(strips[i].value);
    }
  }
  return kept;
}

}  // namespace stripunpack::reference
