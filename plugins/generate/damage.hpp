#pragma once

#include <cstdint>
#include <vector>

#include "plugins/generate/pack_fed.hpp"
#include "plugins/generate/random.hpp"

namespace stripunpack {

/// Packs a FED with one kind of damage. Most kinds come with a right CRC, so that they reach the later checks.
/// Only `with_frame` allows damage to the DAQ header, the trailer and the size, which FRD could not store.
std::vector<std::uint8_t> pack_damaged_fed(FedContent content, bool with_frame, Random& random);

}  // namespace stripunpack
