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
    Digis digis = Unpacker(backend(), {}, stream())(raw, conditions.cabling()).digis;
    Suppressor suppressor(backend(), config, stream());
    const Digis kept = fetched(suppressor(digis, conditions));
    suppressor.check(conditions);
    return hits_of(kept.host(), 50, 0);
  }

  static Hits on_baseline(std::uint16_t baseline, const Hits& hits) {
    Hits values = run_of(0, std::vector(strips_per_channel, baseline));
    for (const Hit hit : hits) values[hit.strip].adc += hit.adc;
    return values;
  }

  ConditionsTables tables = uniform_tables({{50, 0, 1, 0}});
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

}  // namespace
}  // namespace stripunpack::testing
