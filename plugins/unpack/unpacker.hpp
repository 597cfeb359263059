#pragma once

#include <memory>

#include "dataformats/raw_event.hpp"
#include "engine/backend.hpp"
#include "plugins/unpack/fault_tally.hpp"
#include "plugins/unpack/unpack_config.hpp"
#include "plugins/unpack/unpacked.hpp"

namespace stripunpack {

/// What an `Unpacker` does, for a caller that has a tally of its own.
Unpacked unpack(Backend backend, RawEvent& raw, const std::shared_ptr<const Cabling>& cabling,
                const UnpackConfig& config, FaultTally& faults, const Stream& stream);

/// Turns FED buffers into digis. It knows nothing of the pipeline; use one for each stream.
///
/// On `cuda` a call only queues work, and its products are on the device, valid in the order of the stream. On the
/// other back ends they are on the host at once.
class Unpacker {
 public:
  Unpacker(Backend backend, const UnpackConfig& config, const Stream& stream)
      : backend_(backend), config_(config), stream_(stream), faults_(place_of(backend), stream) {}

  Unpacked operator()(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling) {
    return unpack(backend_, raw, cabling, config_, faults_, stream_);
  }

  /// The faults of all calls so far.
  FaultTally& faults() { return faults_; }

 private:
  Backend backend_;
  UnpackConfig config_;
  Stream stream_;
  FaultTally faults_;
};

}  // namespace stripunpack
