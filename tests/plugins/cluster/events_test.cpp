#include "tests/helpers/events.hpp"

#include <hwy/targets.h>

#include <cmath>

#include "plugins/generate/detector.hpp"
#include "plugins/generate/random.hpp"
#include "plugins/generate/simulator.hpp"
#include "plugins/unpack/cpu/decode.hpp"
#include "tests/helpers/random_inputs.hpp"

namespace stripunpack::testing {
namespace {

constexpr std::uint32_t feds = 12;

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
    const Conditions conditions(rough_tables(feds), stream());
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

TEST_P(Clustering, ChargesAtTheClusterThresholdUnderAnyNoise) {
  Random random(11);
  const std::vector<Connection> module{{50, 0, 0x16000004, 0}, {50, 1, 0x16000004, 1}, {50, 2, 0x16000004, 2}};
  std::array<std::uint32_t, 2> outcomes{};
  for (int round = 0; round < 400; ++round) {
    SCOPED_TRACE(round);
    ConditionsTables tables = uniform_tables(module);
    const float scale = std::array{0.01F, 0.2F, 5.0F, 40.0F, 200.0F, 1e19F}[round % 6];
    for (float& noise : tables.noise) noise = scale * static_cast<float>(500 + random.below(1000)) / 1000;

    std::array<Hits, 3> hits;
    float charge = 0;
    float variance = 0;
    for (std::uint32_t strip = 0, width = 1 + random.below(random.chance(0.7) ? 16 : 768); strip < width; ++strip) {
      const auto adc = static_cast<std::uint16_t>(1 + random.below(20));
      hits[strip / 256].push_back({static_cast<std::uint16_t>(strip % 256), adc});
      charge += static_cast<float>(adc);
      variance += tables.noise[strip] * tables.noise[strip];
    }
    std::map<std::uint32_t, Bytes> channels;
    for (std::uint32_t pair = 0; pair < 3; ++pair) channels[pair] = pack_channel(readout_named("lite8"), hits[pair]);

    // The threshold misses the cluster's own ratio by anything from a rounding error to 6%.
    const float miss = std::ldexp(random.chance(0.5) ? 1.0F : -1.0F, -4 - static_cast<int>(random.below(21)));
    const ClusterConfig config{0, 0, charge / std::sqrt(variance) * (1 + miss)};
    ++outcomes.at(cluster_like_reference(raw_of({event_of({fed_with("lite8", channels)})}),
                                         Conditions(tables, stream()), config));
  }
  EXPECT_GT(outcomes[0], 100);
  EXPECT_GT(outcomes[1], 100);
}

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

TEST_P(Clustering, TheOrderOfTheFedsInAnEventDoesNotMatter) {
  const Conditions conditions(rough_tables(feds), stream());
  Random random(7);
  const SimulatorConfig config{.feds = feds, .readout = std::nullopt, .damage = 0.3F};
  RawEvent in_order = simulate_events(config, 0, 1, stream());
  const Unpacked digis = unpack(in_order, {}, conditions.cabling());
  Clusterizer clusterizer(backend(), {}, stream());
  const Clusters clusters = fetched(clusterizer(in_order, conditions).clusters);
  ASSERT_GT(clusters.host().shape.clusters, 0);

  FedBuffers event;
  for (std::uint32_t id = first_fed_id; id < first_fed_id + feds; ++id)
    event.emplace_back(id, simulate_fed(config, 0, id));
  for (int round = 0; round < 10; ++round) {
    random.shuffle(event);
    RawEvent shuffled = raw_of({event});
    // Only the places of the channels differ, as they count the event's bytes.
    const Unpacked unpacked = unpack(shuffled, {}, conditions.cabling());
    expect_same(unpacked.digis, digis.digis);
    expect_same(unpacked.status, digis.status);
    expect_same(fetched(clusterizer(shuffled, conditions).clusters), clusters);
  }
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
