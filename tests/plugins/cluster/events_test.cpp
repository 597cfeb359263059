#include "tests/helpers/events.hpp"

#include <hwy/targets.h>

#include "plugins/generate/detector.hpp"
#include "plugins/generate/random.hpp"
#include "plugins/generate/simulator.hpp"
#include "plugins/unpack/cpu/decode.hpp"

namespace stripunpack::testing {
namespace {

constexpr std::uint32_t feds = 12;

ClusterConfig random_config(Random& random) {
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
          {random.chance(0.5), random.chance(0.5), tenths(40), tenths(70)}};
}

/// Has partly cabled and bad modules, unusable gains, negative pedestals, and many bad strips.
ConditionsTables rough_tables() {
  Random random(3);
  ConditionsTables tables = simulated::conditions(feds);
  for (Connection& connection : tables.connections) connection.detid += random.chance(0.1) ? 1 << 21 : 0;
  for (std::uint8_t& bad : tables.bad) bad = bad != 0 || random.chance(0.1) ? 1 : 0;
  for (float& gain : tables.gain) gain = random.chance(0.03) ? 0 : gain;
  for (std::uint16_t& pedestal : tables.pedestals) pedestal = random.chance(0.01) ? random.below(1024) : pedestal;
  tables.bad_modules = {static_cast<std::uint32_t>(tables.connections[40].detid)};
  return tables;
}

class Clustering : public Unpacking {
 protected:
  /// Returns the number of clusters, after comparing both chains with the reference.
  std::uint32_t cluster_like_reference(RawEvent raw, const Conditions& conditions, const ClusterConfig& config = {}) {
    Clusterizer tested(backend(), config, stream());
    Clusterizer reference(Backend::reference, config, stream());
    const Clusters expected = reference(raw, conditions).clusters;
    expect_same(fetched(tested(raw, conditions).clusters), expected);
    Digis digis = Unpacker(Backend::reference, {}, stream())(raw, conditions.cabling()).digis;
    expect_same(fetched(tested(digis, conditions)), reference(digis, conditions));
    return expected.host().shape.clusters;
  }

  void compare_random_events(int rounds) {
    const Conditions conditions(rough_tables(), stream());
    Random random(5);
    std::uint32_t clusters = 0;
    for (int round = 0; round < rounds; ++round) {
      SCOPED_TRACE(round);
      const SimulatorConfig events{random.next(), feds, round % 4 == 0 ? 0.6F : 0.05F, std::nullopt, std::nullopt,
                                   std::nullopt,  0.3F};
      clusters += cluster_like_reference(simulate_events(events, 0, 2, stream()), conditions, random_config(random));
    }
    EXPECT_GT(clusters, 100 * rounds);
  }
};
STRIPUNPACK_TEST_ON(Clustering, Backend::cpu, Backend::cuda);

TEST_P(Clustering, EqualsTheReferenceUnderRandomParameters) { compare_random_events(60); }

TEST_P(Clustering, NothingToDoGivesNoClustersFirstAndAfterABusyEvent) {
  open(backend(), {});
  const Conditions conditions(simulated::conditions(feds), stream());
  const FedContent without_seeds = fed_with("lite8", {{0, pack_channel(readout_named("lite8"), run_of(9, {8, 8, 8}))}});
  for (const RawEvent& quiet :
       {raw_of({}), raw_of({{}}), raw_of({event_of({fed_with("lite8", {})})}), raw_of({event_of({without_seeds})})}) {
    EXPECT_EQ(cluster_like_reference(quiet, conditions), 0);
    EXPECT_GT(cluster_like_reference(simulate_events({.feds = feds}, 0, 1, stream()), conditions), 0);
    EXPECT_EQ(cluster_like_reference(quiet, conditions), 0);
  }
}

TEST_P(Clustering, EveryOtherStripOfTheWholeDetectorBetweenTinyEvents) {
  const Conditions conditions(uniform_tables(simulated::conditions().connections), stream());
  Hits hits;
  for (std::uint16_t strip = 0; strip < strips_per_channel; strip += 2) hits.push_back({strip, 80});
  FedContent fed;
  fed.channels.fill({pack_channel(readout_named("lite8"), hits)});
  FedBuffers event;
  for (; is_strip_fed(fed.id); ++fed.id) event.emplace_back(fed.id, pack_fed(fed));
  const RawEvent tiny = simulate_events({.feds = 1}, 0, 1, stream());
  const std::uint32_t few = cluster_like_reference(tiny, conditions);
  EXPECT_EQ(cluster_like_reference(raw_of({event}), conditions), 36392 * 128);
  EXPECT_EQ(cluster_like_reference(tiny, conditions), few);
}

using InstructionSets = Clustering;
STRIPUNPACK_TEST_ON(InstructionSets, Backend::cpu);

TEST_P(InstructionSets, EachThatTheMachineHasEqualsTheReference) {
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (const std::int64_t target : targets) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_STREQ(cpu::instruction_set(), hwy::TargetName(target));
    compare_random_events(8);
    unpack_like_reference(
        simulate_events({.feds = 40, .readout = std::nullopt, .format = std::nullopt, .damage = 0.3F}, 0, 1, stream()));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace stripunpack::testing
