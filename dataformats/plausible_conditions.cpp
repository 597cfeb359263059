#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "dataformats/conditions_tables.hpp"
#include "support/errors.hpp"

namespace stripunpack {

void check_median_gain(std::vector<float> gains, const std::string& what) {
  constexpr float lowest = 0.25;
  constexpr float highest = 4;
  if (gains.empty()) return;
  const auto median = gains.begin() + (std::ssize(gains) / 2);
  std::ranges::nth_element(gains, median);
  if (*median >= lowest && *median <= highest) return;
  throw FileError(fmt::format("{} is {:g}; gains are near 1, so it must be {} to {}", what, *median, lowest, highest));
}

void check_plausible(const ConditionsTables& tables) {
  const std::unordered_set<std::int64_t> bad_modules(tables.bad_modules.begin(), tables.bad_modules.end());
  std::vector<float> gains;
  std::size_t live = 0;
  std::size_t without_noise = 0;
  for (std::size_t apv = 0; apv < tables.connections.size() * apvs_per_channel; ++apv) {
    if (bad_modules.contains(tables.connections[apv / apvs_per_channel].detid)) continue;
    const float gain = tables.gain.empty() ? 1 : tables.gain[apv];
    std::size_t good = 0;
    for (std::size_t strip = apv * strips_per_apv; strip < (apv + 1) * strips_per_apv; ++strip) {
      if (!tables.bad.empty() && tables.bad[strip] != 0) continue;
      ++good;
      if (is_usable_gain(gain) && !tables.noise.empty() && tables.noise[strip] == 0) ++without_noise;
    }
    if (is_usable_gain(gain)) live += good;
    // Unusable gains count too, or a table of gains that was never filled would pass.
    if (good != 0) gains.push_back(is_usable_gain(gain) ? gain : 0);
  }
  check_median_gain(std::move(gains), tables.origin + ": the median gain");
  if (2 * without_noise > live) {
    throw FileError(fmt::format("{}: the noise is 0 on {} of the {} live strips; give their noise, or mark them as bad",
                                tables.origin, without_noise, live));
  }
}

}  // namespace stripunpack
