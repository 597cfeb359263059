#include "plugins/cluster/reference/module_clusters.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "dataformats/detid.hpp"

namespace stripunpack::reference {
namespace {

bool reaches(const Digi& digi, float threshold, const Sensor& sensor) {
  return static_cast<float>(digi.adc) >= std::trunc(sensor.noise(digi.strip) * threshold);
}

/// How many strips in a row are bad, from `strip` on in steps of `direction`, counting to `most`.
int bad_in_a_row(const Sensor& sensor, int strip, int direction, std::uint32_t most) {
  int count = 0;
  while (std::cmp_less(count, most) && sensor.is_bad(strip + (count * direction))) ++count;
  return count;
}

bool is_bridged(const Digi& before, const Digi& after, const Sensor& sensor, const ClusterConfig& config) {
  const std::uint32_t gap = after.strip - before.strip - 1;
  return gap <= config.max_holes ||
         (gap <= config.max_bad && std::cmp_equal(bad_in_a_row(sensor, before.strip + 1, 1, gap), gap));
}

bool is_accepted(std::span<const Digi> candidate, const Sensor& sensor, const ClusterConfig& config) {
  bool has_seed = false;
  int charge = 0;
  float variance = 0;
  for (const Digi& digi : candidate) {
    has_seed = has_seed || reaches(digi, config.seed_threshold, sensor);
    charge += digi.adc;
    variance += sensor.noise(digi.strip) * sensor.noise(digi.strip);
  }
  const std::uint32_t width = candidate.back().strip - candidate.front().strip + 1;
  return has_seed && width <= config.max_size &&
         variance * (config.cluster_threshold * config.cluster_threshold) <=
             static_cast<float>(charge) * static_cast<float>(charge);
}

std::uint8_t amplitude_of(const Digi& digi, const Sensor& sensor) {
  if (digi.adc >= 254) return digi.adc;
  const float scaled = std::trunc((static_cast<float>(digi.adc) * sensor.weight(digi.strip)) + 0.5F);
  if (scaled <= 253) return static_cast<std::uint8_t>(scaled);
  return scaled <= 1022 ? 254 : 255;
}

void close_candidate(std::span<const Digi> candidate, const Sensor& sensor, const ClusterConfig& config,
                     std::vector<Cluster>& clusters) {
  if (candidate.empty() || !is_accepted(candidate, sensor, config)) return;
  const int first =
      candidate.front().strip - bad_in_a_row(sensor, candidate.front().strip - 1, -1, config.max_adjacent_bad);
  const int last =
      candidate.back().strip + bad_in_a_row(sensor, candidate.back().strip + 1, 1, config.max_adjacent_bad);
  Cluster cluster{static_cast<std::uint16_t>(first), std::vector<std::uint8_t>(last - first + 1)};
  for (const Digi& digi : candidate) cluster.amplitudes[digi.strip - first] = amplitude_of(digi, sensor);

  const auto charge = static_cast<float>(std::accumulate(cluster.amplitudes.begin(), cluster.amplitudes.end(), 0));
  if (config.charge_cut > 0 && charge * (1.0F / thickness_cm(sensor.detid())) <= config.charge_cut) return;
  clusters.push_back(std::move(cluster));
}

}  // namespace

Sensor::Sensor(const Conditions& conditions, std::uint32_t module)
    : detid_(conditions.cabling()->host().module_detid(module)) {
  const CablingView& cabling = conditions.cabling()->host();
  const HostCalibrations& calibrations = conditions.host();
  for (std::size_t row = cabling.rows_of(module).begin; row < cabling.rows_of(module).end; ++row) {
    const std::size_t pair = cabling.pair[row];
    strips_[pair] = &calibrations.strips[row * strips_per_channel];
    for (std::size_t apv = 0; apv < apvs_per_channel; ++apv) {
      weights_[(pair * apvs_per_channel) + apv] = calibrations.weights[(row * apvs_per_channel) + apv];
    }
  }
}

bool Sensor::is_bad(int strip) const {
  if (strip < 0 || std::cmp_greater_equal(strip, max_strips_per_module)) return false;
  const StripNoise* pair = strips_[strip / strips_per_channel];
  return pair != nullptr && pair[strip % strips_per_channel].is_bad();
}

void cluster_module(std::span<const Digi> digis, const Sensor& sensor, const ClusterConfig& config,
                    std::vector<Cluster>& clusters) {
  std::vector<Digi> candidate;
  candidate.reserve(digis.size());
  for (const Digi& digi : digis) {
    if (sensor.is_bad(digi.strip) || !reaches(digi, config.channel_threshold, sensor)) continue;
    if (!candidate.empty() && !is_bridged(candidate.back(), digi, sensor, config)) {
      close_candidate(candidate, sensor, config, clusters);
      candidate.clear();
    }
    candidate.push_back(digi);
  }
  close_candidate(candidate, sensor, config, clusters);
}

}  // namespace stripunpack::reference
