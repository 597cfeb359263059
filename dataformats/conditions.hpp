#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "cuda_utils/texture.hpp"
#include "dataformats/cabling.hpp"
#include "dataformats/conditions_tables.hpp"

namespace stripunpack {

class BadStrips;

/// A strip's noise and its bad flag in one load: the flag is the sign bit.
struct StripNoise {
  float signed_noise;

  STRIPUNPACK_HD float noise() const { return std::fabs(signed_noise); }
  STRIPUNPACK_HD bool is_bad() const { return std::signbit(signed_noise); }
};
static_assert(sizeof(StripNoise) == sizeof(float));

/// Calibrations on the host, in the order of the cabling's rows: 256 strips and 2 APVs for each.
///
/// Strips of bad modules, and of APVs whose gain is unusable, are flagged bad.
struct HostCalibrations {
  std::span<const StripNoise> strips;
  std::span<const float> weights;            ///< for each APV, 1 / gain
  std::span<const std::uint16_t> pedestals;  ///< empty if no channel has any
};

/// The same for kernels.
struct DeviceCalibrations {
  const StripNoise* strips;
  const float* weights;
  TextureView<float> strip_texture;      ///< linear, over `strips`
  TextureView<std::uint16_t> pedestals;  ///< pitched, by row and strip
  bool has_pedestals;
};

/// Cabling and calibrations, on the host and, if the stream has a GPU, on the device. Immutable; all streams of a
/// context share one. It must outlive the work that is queued with it.
class Conditions {
 public:
  /// Throws a `FileError` if the tables are not sound.
  Conditions(const ConditionsTables& tables, const Stream& stream);
  /// `other` with exactly these bad strips, and those of its unusable gains. The two share all else. On the host it
  /// changes the table of strips that such conditions have last given up, and copies `other`'s only if there is none.
  Conditions(const Conditions& other, BadStrips bad, const Stream& stream);
  /// Makes that copy now.
  void prepare_change() const;

  const std::string& origin() const { return origin_; }
  const std::shared_ptr<const Cabling>& cabling() const { return cabling_; }
  /// Roughly what they take on the host, and again on the device.
  std::size_t bytes() const {
    return host_.strips.size_bytes() + host_.pedestals.size_bytes() + (input_count * sizeof(std::uint64_t));
  }
  /// APVs whose gain is 0, negative or not finite.
  std::size_t unusable_gains() const { return unusable_gains_; }

  /// These throw a `ConfigError` if the conditions are only a cabling.
  void require_noise() const;
  const HostCalibrations& host() const;
  const DeviceCalibrations& device() const;
  const StripNoise* strips(Place place) const { return place == Place::host ? host().strips.data() : device().strips; }
  const float* weights(Place place) const { return place == Place::host ? host().weights.data() : device().weights; }

  /// Throws a `ConfigError` unless a product that has `cabling` was made with these conditions.
  void require_cabling(const std::shared_ptr<const Cabling>& cabling) const;
  /// Throws a `ConfigError` if the channel of `row`, which has delivered virgin raw data, has no pedestals.
  void require_pedestals(std::uint32_t row) const;

 private:
  struct Strips;
  struct Shared;
  struct OnDevice;

  std::string origin_;
  std::shared_ptr<const Cabling> cabling_;
  std::shared_ptr<Shared> shared_;
  std::shared_ptr<const Strips> strips_;
  HostCalibrations host_;
  std::shared_ptr<const OnDevice> device_;
  std::size_t unusable_gains_ = 0;
};

}  // namespace stripunpack
