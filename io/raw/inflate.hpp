#pragma once

#include <cstdint>
#include <span>

namespace stripunpack {

/// Decompresses the body of a streamer message: zstd after `ZS`, xz after `XZ`, or else zlib. False unless it fills
/// `inflated` exactly; nothing is written past it.
bool inflate_body(std::span<const std::uint8_t> body, std::span<std::uint8_t> inflated);

}  // namespace stripunpack
