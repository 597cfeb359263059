// The fast back ends against the reference, on FED buffers that are all damaged, through to the clusters of both
// chains, and through the heavy-ion chain. STRIPUNPACK_DAMAGED_FEDS makes the test longer.

#include <hwy/targets.h>

#include <atomic>
#include <bit>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "plugins/generate/pack_fed.hpp"
#include "plugins/generate/simulator.hpp"
#include "plugins/unpack/cpu/locate.hpp"
#include "tests/helpers/events.hpp"
#include "tests/helpers/heavy_ion.hpp"
#include "tests/helpers/random_inputs.hpp"

namespace stripunpack::testing {
namespace {

constexpr std::uint32_t events_per_round = 8;
constexpr std::uint32_t feds_per_round = events_per_round * fed_count;

/// Unsuppressed data cost the reference a hundred times as much, so they are drawn less often, and have one unit.
FedContent random_content(std::uint32_t id, Random& random) {
  const auto any_readout = [&] { return readouts.at(random.below(readouts.size())); };
  Readout readout = any_readout();
  if (readout.kind != ChannelKind::zero_suppressed) readout = any_readout();
  const float occupancy = random.chance(0.01) ? 0.5F : 0.02F;
  FedContent content = simulate_content(
      {.occupancy = occupancy, .readout = readout, .header = std::nullopt, .format = std::nullopt, .bent = 0.1F}, 0, id,
      random);
  if (readout.kind != ChannelKind::zero_suppressed) {
    content.units &= 1U << random.below(units_per_fed);
  } else if (random.chance(0.7)) {
    content.units &= random.next();
  }
  return content;
}

/// Up to 16 bytes are replaced, and the CRC is made to fit, so that the damage gets past it.
Bytes scrambled(const FedContent& content, Random& random) {
  std::vector<std::uint64_t> words = lay_out_fed(content);
  for (std::uint32_t i = random.between(1, 16); i > 0; --i)
    words[random.between(1, words.size() - 2)] ^= std::uint64_t{random.below(256)} << (8 * random.below(8));
  return seal_fed(std::move(words), content.format);
}

std::vector<FedBuffers> damaged_events(Random& random) {
  std::vector<FedBuffers> events(events_per_round);
  for (std::uint32_t id = first_fed_id; is_strip_fed(id); ++id) {
    const FedContent content = random_content(id, random);
    const Bytes sound = pack_fed(content);
    for (FedBuffers& event : events) {
      Bytes& buffer = event.emplace_back(id, sound).second;
      while (buffer == sound)
        buffer = random.chance(0.3) ? scrambled(content, random) : pack_damaged_fed(content, true, random);
    }
  }
  return events;
}

struct Totals {
  std::atomic<std::uint64_t> feds;
  std::atomic<std::uint64_t> dropped_feds;
  std::atomic<std::uint64_t> digis;
  std::atomic<std::uint64_t> clusters;
  std::atomic<std::uint64_t> heavy_ion_feds;
  std::atomic<std::uint64_t> restored_channels;
};

void compare_round(std::uint64_t round, Backend backend, const Conditions& conditions, const Stream& stream,
                   Totals& totals) {
  SCOPED_TRACE(round);
  Random random(11, round);
  const UnpackConfig reading{.crc = random.chance(0.7),
                             .full_checks = random.chance(0.1),
                             .apve_check = random.chance(0.2),
                             .legacy = random.chance(0.1),
                             .medians = true};
  ClusterConfig config = random_config(random);
  config.reading = {
      .reader = ReaderKind::cluster, .crc = reading.crc, .apve_check = reading.apve_check, .legacy = reading.legacy};
  config.stops_at_hybrid = false;
  RawEvent raw = gather_events(damaged_events(random), 0, events_per_round, stream);

  Clusterizer tested(backend, config, stream);
  Clusterizer reference(Backend::reference, config, stream);
  Unpacked got = Unpacker(backend, reading, stream)(raw, conditions.cabling());
  Unpacked expected = Unpacker(Backend::reference, reading, stream)(raw, conditions.cabling());
  expect_same(brought_to_host(tested(got.digis, conditions), stream), reference(expected.digis, conditions));
  expect_same(fetch_all(got, stream), expected);
  const Clustered got_from_raw = tested(raw, conditions);
  const Clustered expected_from_raw = reference(raw, conditions);
  expect_same(brought_to_host(got_from_raw.clusters, stream), expected_from_raw.clusters);
  expect_same(brought_to_host(got_from_raw.status, stream), expected_from_raw.status);

  totals.feds += feds_per_round;
  totals.dropped_feds += std::ranges::count_if(expected.status.host().feds, is_drop);
  totals.digis += expected.digis.host().shape.digis;
  totals.clusters += expected_from_raw.clusters.host().shape.clusters;

  // This chain takes the reference longer than all else, so long runs give it a sample.
  if (round >= 64 && !random.chance(0.05)) return;
  totals.heavy_ion_feds += feds_per_round;
  config.suppression = with_method(config.suppression, round);
  const HeavyIonChain heavy_ion(Backend::reference, raw, expected, conditions, config, stream);
  HeavyIonChain(backend, raw, got, conditions, config, stream)
      .for_each_pair(heavy_ion,
                     [](const auto& ours, const auto& right) { expect_same_views(ours.host(), right.host()); });

  if (const auto& restored = heavy_ion.suppressed.restored)
    totals.restored_channels += std::ranges::count_if(restored->host().apvs, std::identity());
}

using DamagedFeds = OnBackend;
STRIPUNPACK_TEST_ON(DamagedFeds, Backend::cpu, Backend::cuda);

TEST_P(DamagedFeds, GiveWhatTheReferenceGives) {
  const char* asked = std::getenv("STRIPUNPACK_DAMAGED_FEDS");  // NOLINT(concurrency-mt-unsafe)
  const std::uint64_t rounds = asked == nullptr ? 4 : divide_up<std::uint64_t>(std::stoull(asked), feds_per_round);
  if (asked != nullptr && rounds > 100) open(backend(), {.poison = 0xFF});  // without caching it would take hours
  const Conditions conditions(rough_tables(fed_count), stream());
  Totals totals;
  std::atomic<std::uint64_t> next = 0;
  std::vector<std::jthread> threads(std::thread::hardware_concurrency());
  for (std::jthread& thread : threads) {
    thread = std::jthread([&, own = context().make_stream()] {
      for (std::uint64_t round = next++; round < rounds && !HasFailure(); round = next++)
        compare_round(round, backend(), conditions, own, totals);
    });
  }
  threads.clear();

  EXPECT_GT(totals.dropped_feds, totals.feds / 10);
  EXPECT_GT(totals.clusters, totals.feds);
  EXPECT_GT(totals.restored_channels, totals.heavy_ion_feds / 20);
  if (asked != nullptr) {
    std::cout << totals.feds << " FEDs, of which " << totals.dropped_feds << " were dropped; " << totals.digis
              << " digis, " << totals.clusters << " clusters\n";
  }
}

using Locating = OnHost;

TEST_F(Locating, FindsTheSameChannelsInDamagedFedsWithoutStaging) {
  Random random(12);
  const RawEvent raw = gather_events(damaged_events(random), 0, events_per_round, stream());
  const auto cabling = Cabling::in_fed_order(stream());
  const auto word_of = [](ChannelPlace place) { return std::bit_cast<std::uint64_t>(place); };
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const ReaderKind reader : {ReaderKind::digi, ReaderKind::cluster}) {
      const UnpackConfig config{.reader = reader, .crc = false};
      cpu::StagedDigis staged(raw.host(), input_count, stream());
      const Located expected = cpu::locate(raw.host(), cabling, config, stream(), &staged);
      const Located got = cpu::locate(raw.host(), cabling, config, stream());
      expect_same(got.status, expected.status);
      EXPECT_TRUE(std::ranges::equal(got.locs.host().places, expected.locs.host().places, {}, word_of, word_of));
      EXPECT_GT(staged.end() - staged.digis(), feds_per_round);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace stripunpack::testing
