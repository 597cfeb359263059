#pragma once

#include <vector>

#include "plugins/unpack/reference/channel.hpp"

namespace stripunpack::reference {

/// Takes the baseline off each APV of a module that has more than 64 digis.
std::vector<Digi> without_shots(std::span<const Digi> digis);

}  // namespace stripunpack::reference
