#pragma once

#include <memory>

#include "dataformats/raw_event.hpp"
#include "plugins/unpack/cpu/staged_digis.hpp"
#include "plugins/unpack/unpack_config.hpp"
#include "plugins/unpack/unpacked.hpp"

namespace stripunpack::cpu {

/// Finds and checks the channels, and sums up their digis. The result can also be uploaded, and decoded on the GPU.
/// A caller that goes on to decode on the host gives `staged`, which has been made for `raw`.
Located locate(const RawEventView& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
               const Stream& stream, StagedDigis* staged = nullptr);

}  // namespace stripunpack::cpu
