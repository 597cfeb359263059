#pragma once

#include "plugins/unpack/rules/fed_buffer.hpp"

namespace stripunpack::cpu {

/// `bytes` are those that `fed` was made of.
bool crc_matches(const FedBuffer& fed, const std::uint8_t* bytes);

}  // namespace stripunpack::cpu
