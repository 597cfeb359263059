#pragma once

#include <span>

#include "dataformats/cabling.hpp"
#include "dataformats/raw_event.hpp"
#include "stripunpack/embed.hpp"

namespace stripunpack {

using HostEvents = std::span<const std::span<const api::Fed>>;

/// The host's buffers as a `RawEvent`, without the FEDs that are not cabled. If they are `pinned`, the GPU reads them
/// in place, in the order of the stream.
RawEvent stage(HostEvents events, const CablingView& cabling, bool pinned, const Stream& stream);

}  // namespace stripunpack
