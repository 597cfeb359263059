#pragma once

#include "plugins/cluster/cluster_config.hpp"
#include "plugins/generate/detector.hpp"
#include "plugins/generate/random.hpp"

namespace stripunpack::testing {

inline ClusterConfig random_config(Random& random) {
  const auto tenths = [&](std::uint32_t most) { return static_cast<float>(random.below(most)) / 10; };
  const auto reach = [&] { return random.chance(0.1) ? random.below(256) : random.below(4); };
  return {tenths(40),
          tenths(60),
          tenths(90),
          reach(),
          reach(),
          reach(),
          random.chance(0.5) ? 768 : random.below(40),
          random.chance(0.5) ? 0 : tenths(30000),
          random.chance(0.5),
          random.chance(0.5),
          {random.chance(0.5), random.chance(0.5), tenths(40), tenths(70), random.chance(0.5)}};
}

/// Has partly cabled and bad modules, unusable gains, negative pedestals, and many bad strips.
inline ConditionsTables rough_tables(std::uint32_t feds) {
  Random random(3);
  ConditionsTables tables = simulated::conditions(feds);
  for (Connection& connection : tables.connections) connection.detid += random.chance(0.1) ? 1 << 21 : 0;
  for (std::uint8_t& bad : tables.bad) bad = bad != 0 || random.chance(0.1) ? 1 : 0;
  for (float& gain : tables.gain) gain = random.chance(0.03) ? 0 : gain;
  for (std::uint16_t& pedestal : tables.pedestals) pedestal = random.chance(0.01) ? random.below(1024) : pedestal;
  tables.bad_modules = {static_cast<std::uint32_t>(tables.connections[40].detid)};
  return tables;
}

}  // namespace stripunpack::testing
