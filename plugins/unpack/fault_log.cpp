#include "plugins/unpack/fault_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "support/log.hpp"

namespace stripunpack {

void FaultLog::log_new_reasons(FaultTally& tally, const Batch& batch) {
  for (const auto [reason, event, input] : tally.take_new_sightings()) {
    const std::uint64_t bit = std::uint64_t{1} << static_cast<unsigned>(reason);
    if ((logged_.fetch_or(bit) & bit) != 0) continue;
    log::warn(fmt::format(
        "event {} FED {}{}: {}; from here on this is only counted", batch.events.at(event).index, fed_of_input(input),
        concerns_whole_fed(reason) ? "" : fmt::format(" channel {}", channel_of_input(input)), name_of(reason)));
  }
}

void FaultLog::report(Report& report) const {
  FaultCounts counts{};
  for (const FaultTally* tally : tallies_) std::ranges::transform(counts, tally->totals(), counts.begin(), std::plus());
  for (std::uint32_t i = 0; i < reason_count; ++i) {
    const auto reason = static_cast<Reason>(i);
    if (counts[i] != 0)
      report.add(fmt::format("{} {}", concerns_whole_fed(reason) ? "FEDs" : "channels", name_of(reason)), counts[i]);
  }
}

}  // namespace stripunpack
