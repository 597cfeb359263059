#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dataformats/description.hpp"

namespace stripunpack {

/// How one event of a product differs from what is expected. There is no tolerance.
struct Comparison {
  /// The expected digis, clusters, median pairs or faults.
  std::uint64_t values = 0;
  /// The first difference of each FED, channel or module that has any, with its place and both values. Of
  /// clusters, all that `pair_clusters` finds.
  std::vector<std::string> differences;
};

/// Both views are on the host, and of one type and cabling.
Comparison compare(const AnyView& got, std::uint32_t event, const AnyView& expected, std::uint32_t expected_event);

}  // namespace stripunpack
