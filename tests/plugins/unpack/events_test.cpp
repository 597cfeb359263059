#include "tests/helpers/events.hpp"

#include "plugins/generate/detector.hpp"
#include "plugins/generate/simulator.hpp"

namespace stripunpack::testing {
namespace {

constexpr SimulatorConfig wild{
    .feds = 60, .readout = std::nullopt, .header = std::nullopt, .format = std::nullopt, .damage = 0.6F};

using Events = Unpacking;
STRIPUNPACK_TEST_ON_ALL_BACKENDS(Events);

TEST_P(Events, DigisAreInModuleOrderAndLossesHaveTheirReason) {
  // Module 7 is reversed and on two FEDs, module 5 lacks pair 1, FED 52 is absent, 53 empty, and 54 not cabled.
  const std::vector<Connection> connections{{50, 0, 7, 2}, {50, 1, 7, 1}, {51, 0, 7, 0}, {50, 2, 5, 2},
                                            {50, 3, 5, 0}, {52, 0, 9, 0}, {53, 0, 9, 1}};
  const auto one = [](std::uint16_t adc) { return pack_channel(readout_named("lite8"), run_of(10, {adc})); };
  FedContent first = fed_with("lite8", {{0, one(1)}, {1, one(2)}, {2, one(3)}, {3, one(4)}, {4, one(5)}});
  first.channels[1].status = first.channels[9].status = 0;
  FedBuffers event = event_of({first, fed_with("lite8", {{0, one(6)}}, 51), fed_with("lite8", {{0, one(7)}}, 51)});
  event.insert(event.end(), {{53, {}}, {54, Bytes(8)}});

  const Unpacked got = unpack(raw_of({event}), {}, Cabling::in_module_order(connections, stream()));
  const DigisView digis = got.digis.host();
  EXPECT_THAT(std::vector(digis.strip.begin(), digis.strip.end()), ::testing::ElementsAre(10, 522, 10, 522));
  EXPECT_THAT(std::vector(digis.adc.begin(), digis.adc.end()), ::testing::ElementsAre(4, 3, 6, 1));
  EXPECT_EQ(digis.of_module(0, 1).begin, 2);

  using enum Reason;
  const StatusView status = got.status.host();
  std::vector<Reason> losses(connections.size());
  for (std::uint32_t row = 0; row < losses.size(); ++row) losses[row] = status.loss(0, row);
  EXPECT_EQ(losses, (std::vector{ok, ok, ok, unlocked, ok, fed_missing, empty}));
  EXPECT_EQ(status.of_input(0, 9), ok);
  EXPECT_EQ(status.of_fed(0, 54), ok);
}

TEST_P(Events, NothingIsLeftOfTheEventBefore) {
  open(backend(), {});  // with caching, so that blocks come back as they were left
  const auto cabling = Cabling::in_fed_order(stream());
  Unpacker unpacker(backend(), {.medians = true}, stream());
  const std::vector<RawEvent> small{raw_of({{}}), raw_of({event_of({fed_with("zs8", {})})}), raw_of({}),
                                    simulate_events({.feds = 3, .damage = 1}, 0, 1, stream())};
  const RawEvent busy = simulate_events({.occupancy = 0.05F, .readout = readout_named("zs8")}, 0, 1, stream());
  for (const RawEvent& event : small) {
    for (RawEvent raw : {event, busy, event}) {
      expect_same(fetch_all(unpacker(raw, cabling), stream()),
                  Unpacker(Backend::reference, {.medians = true}, stream())(raw, cabling));
    }
  }
}

TEST_P(Events, AWholeDetectorInVirginRawBetweenTinyEvents) {
  const RawEvent tiny = simulate_events({.feds = 1}, 0, 1, stream());
  const std::uint32_t digis = unpack(tiny).digis.host().shape.digis;
  EXPECT_EQ(unpack(simulate_events({.readout = readout_named("virgin_raw")}, 0, 1, stream())).digis.host().shape.digis,
            36392 * 256);
  EXPECT_EQ(unpack(tiny).digis.host().shape.digis, digis);
}

TEST_P(Events, FaultsAreCountedExactly) {
  RawEvent raw = simulate_events(wild, 0, 3, stream());
  Unpacker unpacker(backend(), {}, stream());
  const auto cabling = Cabling::in_fed_order(stream());
  unpacker(raw, cabling);
  const Unpacked got = fetch_all(unpacker(raw, cabling), stream());
  FaultCounts expected{};
  for (const Column<Reason>& reasons : {got.status.host().feds, got.status.host().channels}) {
    for (const Reason reason : reasons) expected[static_cast<std::size_t>(reason)] += reason == Reason::ok ? 0 : 2;
  }
  EXPECT_EQ(unpacker.faults().totals(), expected);
  for (const FaultExample seen : unpacker.faults().take_new_examples()) {
    const StatusView status = got.status.host();
    EXPECT_EQ(concerns_whole_fed(seen.reason) ? status.of_fed(seen.event, fed_of_input(seen.input))
                                              : status.of_input(seen.event, seen.input),
              seen.reason);
  }
}

using FastUnpacking = Unpacking;
STRIPUNPACK_TEST_ON(FastUnpacking, Backend::cpu, Backend::cuda);

TEST_P(FastUnpacking, EqualsTheReferenceOnDamagedMixedEventsUnderEveryOption) {
  const auto cabling = Cabling::in_module_order(simulated::conditions(wild.feds).connections, stream());
  for (std::uint32_t options = 0; options < 32; ++options) {
    SCOPED_TRACE(options);
    const auto has = [&](unsigned bit) { return (options >> bit & 1U) != 0; };
    const UnpackConfig config{
        has(0) ? ReaderKind::cluster : ReaderKind::digi, options % 3 != 0, has(1), has(2), has(3), true};
    unpack_like_reference(simulate_events(wild, 2 * options, 2, stream()), config, has(4) ? cabling : nullptr);
  }
}

}  // namespace
}  // namespace stripunpack::testing
