#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dataformats/reason.hpp"
#include "io/raw/event_file.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack {

/// Where a buffer goes wrong.
struct FaultSite {
  Reason reason;
  std::optional<std::uint32_t> channel;
  std::size_t byte;                            ///< its offset in the buffer as that is stored
  std::optional<std::size_t> byte_of_channel;  ///< for one in the payload
  bool is_in_payload;
  /// It and its neighbours in hexadecimal, as in "02 1f [03] 01". Those of the payload are in stream order.
  std::string bytes;
};

/// The fault that drops a strip FED, and those of its channels as far as these can be found.
std::vector<FaultSite> find_faults(const FedData& fed, const UnpackConfig& config);

}  // namespace stripunpack
