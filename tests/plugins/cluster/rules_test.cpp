#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/helpers/events.hpp"

namespace stripunpack::testing {
namespace {

constexpr std::int64_t thin = 0x16000004;   // in TIB
constexpr std::int64_t thick = 0x1A000004;  // in TOB

/// Two modules of three pairs, on channels 0 to 5. A strip number from 768 on is in the second.
class Rules : public Unpacking {
 protected:
  /// The clusters as "first:amplitudes ...", on which the two chains must agree unless shots are removed.
  /// As in the firmware, 8-bit packing writes 1023 as 255, and 254 to 1022 as 254.
  std::string cluster(const Hits& hits, const ClusterConfig& config = {}, std::string_view readout = "lite8") {
    std::map<std::uint32_t, Hits> by_channel;
    for (const auto [strip, adc] : hits)
      by_channel[strip / 256].push_back({static_cast<std::uint16_t>(strip % 256), adc});
    std::map<std::uint32_t, Bytes> channels;
    for (const auto& [channel, own] : by_channel) channels[channel] = pack_channel(readout_named(readout), own);
    return cluster_fed(fed_with(readout, channels), config);
  }

  std::string cluster_fed(const FedContent& fed, const ClusterConfig& config = {}) {
    const Conditions conditions(tables, stream());
    RawEvent raw = raw_of({event_of({fed})});
    Clusterizer clusterizer(backend(), config, stream());
    Digis digis = Unpacker(backend(), {}, stream())(raw, conditions.cabling()).digis;
    last = fetched(clusterizer(digis, conditions));
    clusterizer.check(conditions);
    if (!config.remove_apv_shots) expect_same(fetched(clusterizer(raw, conditions).clusters), *last);
    clusterizer.check(conditions);

    const ClustersView view = last->host();
    std::vector<std::string> texts;
    for (std::uint32_t i = 0; i < view.shape.clusters; ++i) {
      const std::span amplitudes(&view.amplitudes[view.amplitudes_of(i).begin], view.amplitudes_of(i).size());
      texts.push_back(fmt::format("{}:{}", view.first_strip[i] + (i < view.of_module(0, 0).end ? 0 : 768),
                                  fmt::join(amplitudes, ",")));
    }
    return fmt::to_string(fmt::join(texts, " "));
  }

  std::uint32_t count(const Hits& hits, const ClusterConfig& config = {}) {
    cluster(hits, config);
    return last->host().shape.clusters;
  }
  void mark_bad(std::initializer_list<std::size_t> strips) {
    for (const std::size_t strip : strips) tables.bad[strip] = 1;
  }

  ConditionsTables tables = uniform_tables(
      {{50, 0, thin, 0}, {50, 1, thin, 1}, {50, 2, thin, 2}, {50, 3, thick, 0}, {50, 4, thick, 1}, {50, 5, thick, 2}});
  std::optional<Clusters> last;
};
STRIPUNPACK_TEST_ON_ALL_BACKENDS(Rules);

Hits flat(std::uint32_t first, std::size_t count, std::uint16_t adc) { return run_of(first, std::vector(count, adc)); }

TEST_P(Rules, TheThreeThresholds) {
  EXPECT_EQ(cluster(run_of(10, {20, 7})), "10:20");
  EXPECT_EQ(cluster(run_of(10, {20, 8})), "");
  EXPECT_EQ(cluster(flat(10, 5, 11)), "");
  EXPECT_EQ(cluster(run_of(10, {11, 11, 12, 11})), "10:11,11,12,11");
  std::ranges::fill(tables.noise, 3.4F);  // 6 is live, although 6 < 6.8
  EXPECT_EQ(cluster(run_of(10, {40, 6, 5})), "10:40,6");
}

TEST_P(Rules, ChargeOnTheClusterThresholdAndOneUnitEitherSide) {
  EXPECT_EQ(cluster({{10, 19}, {20, 20}, {30, 21}}), "20:20 30:21");
  EXPECT_EQ(cluster(run_of(10, {15, 8, 8, 8})), "");
  EXPECT_EQ(cluster(run_of(10, {16, 8, 8, 8})), "10:16,8,8,8");
}

TEST_P(Rules, VariancesAreAddedInStripOrder) {
  // In floats 2^24 + 1 + 1 is 2^24, and 1 + 1 + 2^24 is 2^24 + 2. The charge of 32 passes only the first.
  const ClusterConfig config{.channel_threshold = 0, .seed_threshold = 0, .cluster_threshold = 1.0F / 128};
  std::ranges::fill(tables.noise, 1.0F);
  tables.noise[10] = tables.noise[22] = 4096;
  EXPECT_EQ(cluster({{10, 30}, {11, 1}, {12, 1}, {20, 30}, {21, 1}, {22, 1}}, config), "10:30,1,1");
}

TEST_P(Rules, BadStripsAndHolesAreBridgedButDoNotAddUp) {
  mark_bad({11, 21, 22, 41});
  const Hits hits{{10, 40}, {11, 99}, {12, 30}, {20, 40}, {23, 30}, {30, 40}, {32, 30}, {40, 40}, {43, 30}};
  EXPECT_EQ(cluster(hits), "10:40,0,30 20:40 23:30 30:40 32:30 40:40 43:30");
  EXPECT_EQ(cluster(hits, {.max_holes = 1, .max_bad = 3}), "10:40,0,30 20:40,0,0,30 30:40,0,30 40:40 43:30");
}

TEST_P(Rules, ClustersCrossChannelsButNotModulesOrMissingPairs) {
  EXPECT_EQ(cluster({{127, 30}, {128, 31}, {255, 32}, {256, 33}, {767, 34}, {768, 35}}),
            "127:30,31 255:32,33 767:34 768:35");
  tables = uniform_tables({{50, 0, thin, 0}, {50, 2, thin, 2}});
  mark_bad({254, 255, 256});
  EXPECT_EQ(cluster({{253, 30}, {513, 31}}, {.max_holes = 255, .max_adjacent_bad = 9}), "253:30,0,0 512:0,31");
}

TEST_P(Rules, BadNeighboursAreNotLookedUpOutsideTheModule) {
  mark_bad({1, 768, 769, 1534});
  EXPECT_EQ(cluster({{0, 30}, {767, 31}, {770, 32}, {1535, 33}}, {.max_adjacent_bad = 3}),
            "0:30,0 767:31 768:0,0,32 1534:0,33");
}

TEST_P(Rules, StripsBeyondAChannelNeverReachTheCalibrations) {
  Bytes overrun(24, 50);
  overrun[0] = 24, overrun[1] = 0, overrun[2] = 250, overrun[3] = 20;
  EXPECT_EQ(cluster_fed(fed_with("lite8", {{0, overrun}, {5, overrun}, {1, {5, 0, 0, 1, 60}}})), "256:60");
}

TEST_P(Rules, WideSumsAndWidthsAtTheLimit) {
  for (const std::uint32_t width : {24, 768}) {
    EXPECT_EQ(count(flat(0, width, 1023)), 1);
    EXPECT_EQ(last->host().charge(0), 255 * width);
    EXPECT_EQ(last->host().barycenter(0), static_cast<float>(width) / 2);
  }
  for (const std::uint32_t width : {15, 16, 17})
    EXPECT_EQ(count(flat(250, width, 50), {.max_size = 16}), width <= 16 ? 1 : 0);
}

TEST_P(Rules, AModuleHolds384Clusters) {
  Hits hits;
  for (std::uint16_t strip = 0; strip < 2 * 768; strip += 2) hits.push_back({strip, 50});
  EXPECT_EQ(count(hits), 2 * 384);
}

TEST_P(Rules, GainsRoundAndSaturate) {
  tables.gain = {0.8F, 0.1F, 0, -1, 1, 1, 1, 1, 1, 1, 1, 1};
  EXPECT_EQ(
      cluster({{10, 100}, {11, 250}, {12, 1023}, {127, 22}, {128, 102}, {129, 103}, {130, 254}, {300, 99}, {400, 99}}),
      "10:125,254,255 127:28,254,255,254");
}

TEST_P(Rules, WidePackingsSaturate) {
  const Hits hits = run_of(10, {253, 254, 255, 256, 511, 600, 1022, 1023});
  for (const char* readout : {"lite10", "zs10", "premix"}) {
    EXPECT_EQ(cluster(hits, {}, readout), "10:253,254,254,254,254,254,254,255");
    EXPECT_EQ(cluster(hits, {.saturate = false}, readout), "10:253,254,255 14:255,88,254,255");
  }
  EXPECT_EQ(cluster(run_of(10, {252, 256, 508}), {}, "lite8_topbot"), "10:252,254,254");
  EXPECT_EQ(cluster(run_of(10, {252, 600, 1020}), {}, "lite8_botbot"), "10:252,254,254");
}

TEST_P(Rules, Plain8BitValuesStayBesideWideOnes) {
  const Hits hits = run_of(10, {254, 255});
  EXPECT_EQ(cluster_fed(fed_with("zs8", {{0, pack_channel(readout_named("zs10"), hits)},
                                         {1, pack_channel(readout_named("zs8"), run_of(10, {254, 1023}))}})),
            "10:254,254 266:254,255");
}

TEST_P(Rules, TheMarkOfHybridDataEndsBothChains) {
  const Hits marked = flat(256 + 128, 128, 256);
  const auto refusal = fails_with<ConfigError>("FED 50 channel 1 (detid 369098756) delivers hybrid data");
  EXPECT_THAT([&] { cluster(marked, {}, "zs10"); }, refusal);
  EXPECT_THAT([&] { cluster(marked, {.remove_apv_shots = true}, "lite10"); }, refusal);
  EXPECT_EQ(cluster(marked, {.stops_at_hybrid = false}, "zs10").substr(0, 11), "384:254,254");

  const Conditions conditions(tables, stream());
  Clusterizer clusterizer(backend(), {}, stream());
  const auto from_raw = [&](const Hits& hits) {
    RawEvent raw = raw_of({{}, event_of({fed_with("zs10", {{1, pack_channel(readout_named("zs10"), hits)}})})});
    fetched(clusterizer(raw, conditions).clusters);
    clusterizer.check(conditions);
  };
  EXPECT_THAT([&] { from_raw(flat(0, 256, 512)); }, refusal);
  EXPECT_NO_THROW(from_raw(flat(0, 127, 512))) << "the call after it is not harmed";
}

TEST_P(Rules, BusyApvsWithoutTheMarkAreClustered) {
  Hits one_is_low = flat(0, 128, 512);
  one_is_low[127].adc = 255;
  EXPECT_EQ(cluster(one_is_low, {}, "zs10").substr(0, 5), "0:254");
  EXPECT_EQ(cluster(flat(1, 254, 512), {}, "zs10").substr(0, 5), "1:254");
  EXPECT_EQ(cluster(flat(0, 128, 512), {}, "premix").substr(0, 5), "0:254");
}

TEST_P(Rules, TheTriggersChainChecksTheCrc) {
  FedBuffers event = event_of({fed_with("lite8", {{0, pack_channel(readout_named("lite8"), run_of(10, {77}))}})});
  *std::ranges::find(event[0].second, 77) = 99;
  const Conditions conditions(tables, stream());
  RawEvent raw = raw_of({event});
  const Clustered checked = Clusterizer(backend(), {}, stream())(raw, conditions);
  EXPECT_EQ(fetched(checked.status).host().of_fed(0, 50), Reason::bad_crc);
  EXPECT_EQ(fetched(checked.clusters).host().shape.clusters, 0);
  const ClusterConfig like_cmssw{.reading = {.reader = ReaderKind::cluster, .crc = false}};
  EXPECT_EQ(fetched(Clusterizer(backend(), like_cmssw, stream())(raw, conditions).clusters).host().amplitudes[0], 99);
}

TEST_P(Rules, TheChargeCutFollowsTheThickness) {
  EXPECT_EQ(cluster({{10, 46}, {20, 47}, {800, 76}, {810, 77}}, {.charge_cut = 1620}), "20:47 810:77");
}

TEST_P(Rules, ABadModuleGivesNothing) {
  tables.bad_modules = {thin};
  EXPECT_EQ(cluster({{10, 50}, {800, 50}}), "800:50");
}

TEST_P(Rules, AShotThatFollowsOneWhichLostAllItsDigisIsCleanedToo) {
  EXPECT_EQ(cluster(flat(0, 768, 254), {.remove_apv_shots = true}), "");
  EXPECT_EQ(cluster(flat(63, 2 * 65, 40), {.remove_apv_shots = true}), "");
}

TEST_P(Rules, ShotsLoseTheirBaseline) {
  const ClusterConfig config{.remove_apv_shots = true};
  Hits hits = flat(128, 65, 40);
  hits[3].adc = 100, hits[9].adc = 254;
  EXPECT_EQ(cluster(hits, config), "131:60 137:254");
  hits[20].adc = 300;
  EXPECT_EQ(cluster(hits, config, "lite10"), "131:60 137:214 148:254");
  EXPECT_EQ(count(flat(100, 92, 40), config), 1) << "64 digis in an APV are no shot";
  hits = flat(0, 70, 0);
  hits[5].adc = 90;
  EXPECT_EQ(cluster(hits, config), "5:90");
}

}  // namespace
}  // namespace stripunpack::testing
