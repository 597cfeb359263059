#pragma once

#include <memory>

#include "cuda_utils/kernel_attributes.hpp"
#include "dataformats/raw_event.hpp"
#include "plugins/unpack/fault_tally.hpp"
#include "plugins/unpack/unpack_config.hpp"
#include "plugins/unpack/unpacked.hpp"

// The steps of unpacking on the GPU. Each only queues work; `raw` is a view of device memory.

namespace stripunpack::gpu {

/// Finds and checks the channels. It leaves `digi_offsets` unwritten.
Located locate(const RawEventView& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
               const TallyView& tally, const Stream& stream);
/// Writes `digi_offsets`.
void scan_digis(ChannelLocs& locs, const Stream& stream);

/// Both of these, and then the decoding.
Unpacked unpack(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
                FaultTally& faults, const Stream& stream);

KernelAttributes locate_attributes();
KernelAttributes decode_attributes();

}  // namespace stripunpack::gpu
