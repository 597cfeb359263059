#pragma once

#include <string>
#include <utility>
#include <vector>

#include "io/raw/event_file.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack {

/// The readout mode and header type of a strip FED, or why it has none.
std::string readout_of(const FedData& fed);

/// The headers and the trailer of a FED of any detector, as names and values.
std::vector<std::pair<std::string, std::string>> decode_headers(const FedData& fed, const UnpackConfig& config);

}  // namespace stripunpack
