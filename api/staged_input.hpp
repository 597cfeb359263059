#pragma once

#include <span>

#include "api/cuda/gather_pinned.hpp"
#include "api/host_lane.hpp"

namespace stripunpack {

using HostEvents = std::span<const std::span<const api::Fed>>;

/// The host's buffers as a `RawEvent`, without the FEDs that are not cabled. Hold it until the lane's work has ended.
class StagedInput {
 public:
  StagedInput(HostEvents events, const CablingView& cabling, bool pinned, const HostLane& lane);

  RawEvent& raw() { return raw_; }

 private:
  host_ptr<gpu::PinnedBuffer[]> pinned_buffers_;
  RawEvent raw_;
};

}  // namespace stripunpack
