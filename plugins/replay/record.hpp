#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/plugin.hpp"
#include "io/raw/event_file.hpp"

namespace stripunpack {

/// A product with the FEDs of all detectors, as their file has them. It is only ever on the host.
struct AllFeds {
  static constexpr const char* name = "AllFeds";

  struct OfEvent {
    std::unique_ptr<std::uint8_t[]> bytes;
    std::vector<FedData> feds;
    bool is_simulated;
  };
  std::vector<OfEvent> events;
};

/// Adds the type `record`, which writes those FEDs too if its input has them.
void add_record(Plugin& plugin);

}  // namespace stripunpack
