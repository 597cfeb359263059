#pragma once

#include <string>

#include "benchmarks/results.hpp"
#include "pipeline/config.hpp"
#include "pipeline/registry.hpp"

namespace stripunpack::bench {

struct Request {
  std::string file;
  std::string conditions;
  bool partial_cabling = false;
  /// The cases of the heavy-ion chain take the place of those of clusters, which refuse hybrid data.
  bool hybrid = false;
  /// Words separated by commas; a case runs if its name contains one. Empty for all.
  std::string cases;
  Section options{.name = "options"};
};

/// Runs the cases that this machine and these conditions allow. docs/performance.md gives the method. Throws an `Error`
/// with the status `difference` if a timed output is not the reference's.
Results run(const Request& request, Registry& registry);

}  // namespace stripunpack::bench
