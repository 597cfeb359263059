#pragma once

#include "plugins/unpack/rules/fed_buffer.hpp"

namespace stripunpack::cpu {

/// The CRC that the buffer should state. `bytes` are those that `fed` was made of.
std::uint32_t crc_of(const FedBuffer& fed, const std::uint8_t* bytes);

}  // namespace stripunpack::cpu
