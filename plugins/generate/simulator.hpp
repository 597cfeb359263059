#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dataformats/raw_event.hpp"
#include "plugins/generate/pack_fed.hpp"
#include "plugins/generate/random.hpp"
#include "plugins/generate/readout.hpp"

namespace stripunpack {

/// The defaults resemble a recorded collision event. Each empty `optional` is drawn anew for each FED.
struct SimulatorConfig {
  std::uint64_t seed = 1;
  std::uint32_t feds = fed_count;  ///< from the first on
  /// The share of strips with a digi, roughly; above 0.2 hits overlap, and it falls short.
  float occupancy = 0.0165F;
  std::optional<Readout> readout = readouts[0];
  std::optional<fed::HeaderType> header = fed::HeaderType::full_debug;
  std::optional<fed::BufferFormat> format = fed::BufferFormat::old_slink;
  float damage = 0;  ///< the share of FEDs
  bool frame_damage = true;
  float bent = 0;  ///< the share of APVs

  /// As in lead-lead runs.
  void make_hybrid();
};

/// What one FED holds before any damage.
FedContent simulate_content(const SimulatorConfig& config, std::uint64_t event, std::uint32_t fed_id, Random& random);

/// The buffer of one FED. It depends on nothing but the arguments.
std::vector<std::uint8_t> simulate_fed(const SimulatorConfig& config, std::uint64_t event, std::uint32_t fed_id);

/// Within a factor of two, or more than it will be; never 0.
std::uint64_t estimate_event_bytes(const SimulatorConfig& config);

/// The events `first` to `first + count - 1`.
RawEvent simulate_events(const SimulatorConfig& config, std::uint64_t first, std::uint32_t count, const Stream& stream);

}  // namespace stripunpack
