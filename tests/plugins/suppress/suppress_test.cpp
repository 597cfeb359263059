#include "plugins/suppress/suppressor.hpp"
#include "tests/helpers/events.hpp"

namespace stripunpack::testing {
namespace {

/// One channel with a noise of 4, so that 8 is low and 20 high.
class Suppression : public Unpacking {
 protected:
  Hits suppress(const Hits& values, std::string_view readout = "processed_raw", const SuppressConfig& config = {}) {
    const Conditions conditions(tables, stream());
    RawEvent raw = raw_of({event_of({fed_with(readout, {{0, pack_channel(readout_named(readout), values)}})})});
    Unpacked unpacked = Unpacker(backend(), {.reader = ReaderKind::cluster}, stream())(raw, conditions.cabling());
    Suppressor suppressor(backend(), config, stream());
    const Suppressed made = suppressor(unpacked.digis, conditions, &unpacked.status);
    const Digis kept = fetched(made.digis);
    suppressor.check(conditions);
    restored = made.restored ? fetched(*made.restored).host().apvs[0] : 0;
    return hits_of(kept.host(), 50, 0);
  }

  Hits suppress_hybrid(const Hits& values) { return suppress(values, "zs10", {.hybrid = true}); }

  static Hits on_baseline(std::uint16_t baseline, const Hits& hits) {
    Hits values = run_of(0, std::vector(strips_per_channel, baseline));
    for (const Hit hit : hits) values[hit.strip].adc += hit.adc;
    return values;
  }

  ConditionsTables tables = uniform_tables({{50, 0, 1, 0}});
  int restored = 0;  ///< a bit for each APV
};
STRIPUNPACK_TEST_ON_ALL_BACKENDS(Suppression);

TEST_P(Suppression, KeepsHighStripsLowPairsAndSupportedStrips) {
  const Hits kept{{3, 20}, {15, 8}, {16, 9}, {31, 30}, {32, 2}, {33, 8}, {34, 8}};
  Hits all = kept;
  all.insert(all.end(), {{8, 19}, {50, 8}, {51, 7}, {127, 9}, {128, 9}});
  EXPECT_EQ(suppress(on_baseline(100, all)), kept);
}

TEST_P(Suppression, OnlyTheLargerNeighbourIsTested) {
  tables.noise[12] = 9;  // its 12 is not low
  EXPECT_EQ(suppress(on_baseline(100, run_of(10, {9, 9, 12}))), run_of(10, {9}));
}

TEST_P(Suppression, ValuesSaturate) {
  EXPECT_EQ(suppress(on_baseline(0, run_of(10, {253, 254, 255, 256, 511, 1022, 1023}))),
            run_of(10, {253, 254, 254, 254, 254, 254, 255}));
}

TEST_P(Suppression, AMedianCanEndInAHalf) {
  Hits values = on_baseline(100, {{70, 50}});
  for (int strip = 0; strip < 64; ++strip) values[strip].adc = 99;
  EXPECT_EQ(suppress(values), run_of(70, {50}));
}

TEST_P(Suppression, TheIteratedMedianLeavesOutBadStripsAndReusesTheFirstApv) {
  std::fill(tables.bad.begin() + 20, tables.bad.end(), 1);
  Hits values = on_baseline(100, {{5, 40}, {200, 30}});
  for (int strip = 20; strip < 256; ++strip) values[strip].adc += 5;
  EXPECT_EQ(suppress(values), (Hits{{5, 35}, {200, 30}}));
  EXPECT_EQ(suppress(values, "processed_raw", {.iterated_median = true}), (Hits{{5, 40}, {200, 35}}));
}

TEST_P(Suppression, PedestalsMayBeNegativeAndHaveAFloor) {
  tables.pedestals.assign(strips_per_channel, 150);
  tables.pedestals[9] = 1014;
  EXPECT_EQ(suppress(on_baseline(100, {}), "virgin_raw"), run_of(9, {110}));
  EXPECT_EQ(suppress(on_baseline(100, {}), "virgin_raw", {.pedestal_floor = false}), run_of(9, {160}));
}

TEST_P(Suppression, VirginRawWithoutPedestalsIsAnErrorOnlyIfItDeliversValues) {
  const auto virgin_raw = [&] { suppress(on_baseline(100, {}), "virgin_raw"); };
  EXPECT_THAT(virgin_raw, fails_with<ConfigError>("FED 50 channel 0 (detid 1) delivers virgin raw"));
  tables.pedestals.assign(strips_per_channel, ConditionsTables::no_pedestal);
  EXPECT_THAT(virgin_raw, fails_with<ConfigError>("no pedestals"));
  EXPECT_EQ(suppress({}, "virgin_raw"), Hits{});
}

TEST_P(Suppression, HybridModeKeepsUpTo64DigisOfAnApvAndOnlySaturatesThem) {
  Hits digis = run_of(64, std::vector<std::uint16_t>(128, 100));
  Hits kept = digis;
  for (const auto& [i, sent, saturated] : {std::array{0, 0, 0}, {1, 255, 254}, {2, 600, 254}, {127, 1023, 255}}) {
    digis[i].adc = sent;
    kept[i].adc = saturated;
  }
  EXPECT_EQ(suppress_hybrid(digis), kept);
  EXPECT_EQ(restored, 0);
}

TEST_P(Suppression, HybridModeTakesAnApvWith65DigisAsSentWhole) {
  EXPECT_EQ(suppress_hybrid(run_of(128, std::vector<std::uint16_t>(65, 100))),
            run_of(128, std::vector<std::uint16_t>(65, 200)));
  EXPECT_EQ(restored, 2);
}

TEST_P(Suppression, AnApvThatIsSentWholeCanGainDigis) {
  const Hits digis = run_of(0, std::vector<std::uint16_t>(65, 0));
  EXPECT_EQ(suppress(digis, "zs10", {.low_threshold = 0, .high_threshold = 0, .hybrid = true}).size(), 128);
}

TEST_P(Suppression, HybridModeKeepsWhatIsAboveZeroInABadOrMostlyZeroApv) {
  Hits digis = on_baseline(512, {{3, 1}, {200, 150}});
  digis[4].adc = 500;
  EXPECT_EQ(suppress_hybrid(digis), (Hits{{3, 2}, {200, 254}}));
  std::ranges::fill(tables.bad, 1);
  EXPECT_EQ(suppress_hybrid(on_baseline(500, {{3, 20}})), run_of(3, {16}));
  EXPECT_EQ(restored, 0);
}

/// A step from -100 to -60 with a hit before it, and what restoration leaves of it. The step gives a false cluster.
struct Step {
  static int value(int strip) { return (strip < 60 ? -100 : -60) + (strip == 30 ? 120 : 0) + (strip == 31 ? 60 : 0); }
  static Hits kept() {
    Hits hits = run_of(60, {36, 34, 32, 30, 28, 26, 24, 22, 20, 19, 17, 15, 13, 11, 9});
    hits.insert(hits.begin(), {{30, 120}, {31, 60}});
    return hits;
  }
};

TEST_P(Suppression, TheBaselineFollowsAStepWithARunningSum) {
  Hits digis;
  for (std::uint16_t strip = 0; strip < strips_per_apv; ++strip)
    digis.push_back({strip, static_cast<std::uint16_t>(512 + (Step::value(strip) / 2))});
  EXPECT_EQ(suppress_hybrid(digis), Step::kept());
  EXPECT_EQ(restored, 1);
}

TEST_P(Suppression, RawModesRestoreAnApvThatIsDraggedDownAndDistorted) {
  tables.pedestals.assign(strips_per_channel, 300);
  Hits values = on_baseline(300, {});
  for (int strip = 0; strip < 128; ++strip) values[strip].adc += Step::value(strip);
  SuppressConfig offline{.pedestal_floor = false, .iterated_median = true, .restore_baseline = true};
  EXPECT_EQ(suppress(values, "virgin_raw", offline), Step::kept());
  EXPECT_EQ(restored, 1);

  for (Hit& value : values) value.adc += 80;  // the common mode is now -20
  const Hits not_restored = suppress(values, "virgin_raw", offline);
  EXPECT_EQ(restored, 0);
  offline.restore_baseline = false;
  EXPECT_EQ(not_restored, suppress(values, "virgin_raw", offline));
}

TEST_P(Suppression, EmulationSendsAnApvWholeIfItsMedianIsLow) {
  tables.pedestals.assign(strips_per_channel, 300);
  Hits values = on_baseline(280, {{200, 600}});
  for (int strip = 0; strip < 128; ++strip) --values[strip].adc;
  Hits sent = run_of(0, std::vector<std::uint16_t>(128, 501));
  sent.push_back({200, 600});
  EXPECT_EQ(suppress(values, "virgin_raw", {.emulate_hybrid = true}), sent);
  EXPECT_EQ(suppress(values, "processed_raw", {.emulate_hybrid = true}), Hits{});
}

TEST_P(Suppression, HybridModeDropsAnUnorderedChannelWhole) {
  EXPECT_EQ(suppress_hybrid({{20, 50}, {10, 50}}), Hits{});
}

}  // namespace
}  // namespace stripunpack::testing
