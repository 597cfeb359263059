#pragma once

#include "plugins/unpack/rules/fed_buffer.hpp"

namespace stripunpack::cpu {

bool crc_matches(const FedBuffer& fed);

}  // namespace stripunpack::cpu
