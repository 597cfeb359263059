#pragma once

#include <cstdint>
#include <span>

namespace stripunpack {

/// Copies bytes that this core will not read soon. Non-temporal stores spare the memory bus the reading of the old
/// lines. `to` is aligned to 8 bytes.
void copy_past_cache(std::span<const std::uint8_t> from, std::uint8_t* to);

/// Comes between this thread's copies and anything that hands their bytes on.
void finish_copies_past_cache();

}  // namespace stripunpack
