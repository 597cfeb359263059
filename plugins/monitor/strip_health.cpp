#include "plugins/monitor/strip_health.hpp"

#include <algorithm>
#include <array>

namespace stripunpack::monitor {
namespace {

Health health_of(Count digis, Count median) {
  constexpr Count hot_factor = 5;
  constexpr Count hot_excess = 15;
  constexpr Count dead_divisor = 20;
  if (digis >= (hot_factor * median) + hot_excess) return Health::hot;
  if (median < least_median_for_dead) return Health::unknown;
  return digis <= (median - least_median_for_dead) / dead_divisor ? Health::dead : Health::normal;
}

}  // namespace

StripFindings judge_strips(const MonitorResult& result) {
  StripFindings findings;
  for (const auto& [channel, counts] : result.strips) {
    const auto& [fed, number, detid, pair] = channel;
    for (std::uint32_t first = 0; first < strips_per_channel; first += strips_per_apv) {
      std::array<Count, strips_per_apv> sorted{};
      std::copy_n(&counts.digis.at(first), strips_per_apv, sorted.begin());
      std::ranges::nth_element(sorted, sorted.begin() + (strips_per_apv / 2));
      const Count median = sorted[strips_per_apv / 2];
      ++findings.apvs;
      if (median < least_median_for_dead) ++findings.quiet_apvs;
      for (std::uint32_t strip = first; strip < first + strips_per_apv; ++strip) {
        const Count digis = counts.digis.at(strip);
        if (const Health health = health_of(digis, median); health == Health::dead || health == Health::hot)
          findings.strips.push_back({channel, (pair * strips_per_channel) + strip, health, digis, median});
      }
    }
  }
  return findings;
}

}  // namespace stripunpack::monitor
