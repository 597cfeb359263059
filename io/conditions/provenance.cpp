#include "io/conditions/provenance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "support/errors.hpp"

namespace stripunpack {

std::string RunRange::describe() const {
  if (first == last) return fmt::format("run {}", first);
  if (last == std::numeric_limits<std::uint32_t>::max()) return fmt::format("runs from {} on", first);
  return fmt::format("runs {} to {}", first, last);
}

void Provenance::limit_to(RunRange range, const std::string& source) {
  const RunRange before = runs.value_or(range);
  if (range.first > before.last || range.last < before.first) {
    throw ConfigError(
        fmt::format("{} is for {}, but what comes before it is for {}", source, range.describe(), before.describe()));
  }
  runs = {std::max(before.first, range.first), std::min(before.last, range.last)};
}

void Provenance::require_run(std::uint32_t run, const std::string& file) const {
  if (run == 0 || !runs || runs->contains(run)) return;
  throw ConfigError(
      fmt::format("{} is for {}, but there are events of run {}. Import the conditions of that run, or "
                  "give --other-runs (the key `other_runs`) to use these",
                  file, runs->describe(), run));
}

}  // namespace stripunpack
