#pragma once

#include <cstdint>
#include <memory>
#include <vector>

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

}  // namespace stripunpack
