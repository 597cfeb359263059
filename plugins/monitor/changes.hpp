#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plugins/monitor/verdict.hpp"

namespace stripunpack::monitor {

/// A problem is `added` or `recovered` only if the other run shows that it is absent there. It is `unclear` if this run
/// has it, and the reference cannot tell.
enum class Change : std::uint8_t { added, recovered, known, unclear };

std::string_view name_of(Change change);

/// A FED, a channel, a module or a strip.
struct Site {
  std::optional<std::uint16_t> fed;
  std::optional<std::uint8_t> channel;
  std::optional<std::uint32_t> detid;
  std::optional<std::uint32_t> strip;

  auto operator<=>(const Site&) const = default;
};

struct ChangedProblem {
  Change change;
  std::string_view problem;  ///< such as "failing FED"
  Site site;
};

/// How the problems of a run stand to those of a reference run.
struct Changes {
  std::vector<ChangedProblem> problems;
  bool is_alarm = false;  ///< something is new
  std::string headline;
  std::vector<std::string> notes;
};

Changes find_changes(const MonitorResult& result, const Verdict& verdict, const MonitorResult& reference,
                     const Verdict& reference_verdict);

/// Writes them to the log, with the first few of each kind that are new or have recovered.
void log_changes(const Changes& changes);

}  // namespace stripunpack::monitor
