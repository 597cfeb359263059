#include "plugins/calibrate/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace stripunpack::calibration {
namespace {

/// In conditions, those above stand for negative numbers.
constexpr std::uint16_t highest_pedestal = 895;

float noise_of(const SumsView& sums, std::uint32_t apv, std::uint32_t index) {
  const std::int64_t events = sums.events[apv];
  const std::int64_t levels = (quarters * std::int64_t{sums.values[index]}) - (events * sums.provisional[index]);
  const auto sum = static_cast<double>((2 * levels) - sums.middle_levels[apv]);
  const auto count = static_cast<double>(events);
  const double variance = (static_cast<double>(sums.deviations_squared[index]) - (sum * sum / count)) / (count - 1);
  return static_cast<float>(std::sqrt(std::max(variance, 0.0)) / (2 * quarters));
}

Flaw flaw_of(std::uint16_t pedestal, float noise, float median, const Limits& limits) {
  if (pedestal > highest_pedestal) return Flaw::saturated;
  if (noise == 0 || noise < limits.low_noise * median) return Flaw::quiet;
  return noise > limits.high_noise * median ? Flaw::noisy : Flaw::none;
}

void calibrate_apv(const SumsView& sums, std::uint32_t apv, const Limits& limits, Calibration& calibration) {
  const std::uint32_t first = apv * strips_per_apv;
  const auto pedestals = std::span(calibration.tables.pedestals).subspan(first, strips_per_apv);
  const auto noise = std::span(calibration.tables.noise).subspan(first, strips_per_apv);
  for (std::uint32_t strip = 0; strip < strips_per_apv; ++strip) {
    const std::uint32_t index = first + slot_of(strip);
    pedestals[strip] = (sums.values[index] + (sums.events[apv] / 2)) / sums.events[apv];
    noise[strip] = noise_of(sums, apv, index);
  }
  const float median = median_of<float>(noise);
  for (std::uint32_t strip = 0; strip < strips_per_apv; ++strip) {
    const Flaw flaw = calibration.flaws[first + strip] = flaw_of(pedestals[strip], noise[strip], median, limits);
    calibration.tables.bad[first + strip] = flaw == Flaw::none ? 0 : 1;
    pedestals[strip] = std::min(pedestals[strip], highest_pedestal);
  }
}

}  // namespace

Calibration calibrate(const SumsView& sums, const CablingView& cabling, const Limits& limits) {
  const std::size_t strips = std::size_t{cabling.shape.rows} * strips_per_channel;
  Calibration calibration{.flaws = std::vector(strips, Flaw::too_few_events)};
  ConditionsTables& tables = calibration.tables;
  tables.pedestals.resize(strips);
  tables.noise.resize(strips);
  tables.bad.resize(strips, 1);
  for (std::uint32_t row = 0; row < cabling.shape.rows; ++row) {
    tables.connections.push_back({cabling.fed(row), cabling.channel(row), cabling.detid[row], cabling.pair[row]});
    calibration.events.push_back(sums.events[row * apvs_per_channel]);
    for (std::uint32_t apv = 0; apv < apvs_per_channel && calibration.events.back() >= limits.min_events; ++apv)
      calibrate_apv(sums, (row * apvs_per_channel) + apv, limits, calibration);
  }
  return calibration;
}

}  // namespace stripunpack::calibration
