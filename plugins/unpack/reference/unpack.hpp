#pragma once

#include <memory>

#include "dataformats/raw_event.hpp"
#include "plugins/unpack/fault_tally.hpp"
#include "plugins/unpack/unpack_config.hpp"
#include "plugins/unpack/unpacked.hpp"

/// Plain serial code that the other back ends are compared with. It shares constants with them, and no logic.
namespace stripunpack::reference {

Unpacked unpack(RawEvent& event_bytes, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
                FaultTally& faults, const Stream& stream);

}  // namespace stripunpack::reference
