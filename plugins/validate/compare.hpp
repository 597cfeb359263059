#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dataformats/clusters.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/medians.hpp"
#include "dataformats/status.hpp"

namespace stripunpack {

/// How one event of a product differs from what is expected. There is no tolerance.
struct Comparison {
  /// The expected digis, clusters, median pairs or faults.
  std::uint64_t values = 0;
  /// The first difference of each FED, channel or module that has any, with its place and both values.
  std::vector<std::string> differences;
};

// Both views are of a `single` event, under the same cabling.

Comparison compare(const DigisView& got, const DigisView& expected);
Comparison compare(const StatusView& got, const StatusView& expected);
Comparison compare(const MediansView& got, const MediansView& expected);
Comparison compare(const ClustersView& got, const ClustersView& expected);

}  // namespace stripunpack
