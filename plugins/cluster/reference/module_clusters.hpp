#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "dataformats/conditions.hpp"
#include "plugins/cluster/cluster_config.hpp"
#include "plugins/unpack/reference/channel.hpp"

namespace stripunpack::reference {

/// The calibrations of one module, by its own strip numbers.
class Sensor {
 public:
  Sensor(const Conditions& conditions, std::uint32_t module);

  std::uint32_t detid() const { return detid_; }
  /// A strip outside the module, or on a pair without cabling, is not bad.
  bool is_bad(int strip) const;
  // These two are for strips that can have a digi.
  float noise(std::uint32_t strip) const {
    return strips_[strip / strips_per_channel][strip % strips_per_channel].noise();
  }
  float weight(std::uint32_t strip) const { return weights_[strip / strips_per_apv]; }

 private:
  std::uint32_t detid_;
  std::array<const StripNoise*, max_pairs_per_module> strips_{};
  std::array<float, std::size_t{max_pairs_per_module} * apvs_per_channel> weights_{};
};

struct Cluster {
  std::uint16_t first_strip;
  std::vector<std::uint8_t> amplitudes;
};

/// Appends the clusters of a module's digis, which are in strip order and have 8-bit values.
void cluster_module(std::span<const Digi> digis, const Sensor& sensor, const ClusterConfig& config,
                    std::vector<Cluster>& clusters);

/// Takes the baseline off each APV of a module that has more than 64 digis.
std::vector<Digi> without_shots(std::span<const Digi> digis);

}  // namespace stripunpack::reference
