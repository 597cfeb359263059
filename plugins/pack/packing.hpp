#pragma once

#include <vector>

#include "cuda_utils/kernel_attributes.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/packed_feds.hpp"
#include "dataformats/raw_event.hpp"
#include "engine/backend.hpp"

namespace stripunpack {

/// Builds each cabled FED of `raw` anew in the zero-suppressed mode, from its headers and trailer and from the `digis`
/// that are not 0. A FED whose headers cannot be read is left out. Values get 8 bits, or 10 in a FED that has a channel
/// of another packing than plain 8-bit.
///
/// It knows nothing of the pipeline. On `cuda` it only queues work, and the product is on the device.
PackedFeds pack(Backend backend, RawEvent& raw, Digis& digis, const Stream& stream);

/// A shape that holds the buffers of any such digis.
PackedFedsView::Shape packed_shape(const DigisView::Shape& digis);

namespace reference {
PackedFeds pack(RawEvent& raw, Digis& digis, const Stream& stream);
}  // namespace reference

namespace cpu {
PackedFeds pack(RawEvent& raw, Digis& digis, const Stream& stream);
}  // namespace cpu

namespace gpu {
PackedFeds pack(RawEvent& raw, Digis& digis, const Stream& stream);
std::vector<KernelAttributes> pack_attributes();
}  // namespace gpu

}  // namespace stripunpack
