#include "plugins/generate/random.hpp"
#include "tests/helpers/events.hpp"

namespace stripunpack::testing {
namespace {

using ::testing::IsEmpty;

/// A channel of a lite mode.
Bytes lite(Bytes groups) {
  const std::size_t length = groups.size() + 2;
  groups.insert(groups.begin(), {static_cast<std::uint8_t>(length), static_cast<std::uint8_t>(length >> 8U)});
  return groups;
}

class Channels : public Unpacking {
 protected:
  /// The channel stands between two good ones, which must not notice it.
  void expect_channel(std::string_view readout, const Bytes& bytes, Reason reason, const Hits& hits,
                      ReaderKind reader = ReaderKind::digi) {
    const Hits neighbour = run_of(7, {20, 40});
    const Bytes good = pack_channel(readout_named(readout), neighbour);
    const Unpacked got = unpack({fed_with(readout, {{0, good}, {1, bytes}, {2, good}})}, {.reader = reader});
    EXPECT_EQ(got.status.host().of_input(0, 1), reason);
    EXPECT_EQ(hits_of(got.digis.host(), 50, 1), hits);
    EXPECT_EQ(hits_of(got.digis.host(), 50, 0), neighbour);
    EXPECT_EQ(hits_of(got.digis.host(), 50, 2), neighbour);
    EXPECT_EQ(got.digis.host().shape.digis, hits.size() + 4);
  }
};
STRIPUNPACK_TEST_ON_ALL_BACKENDS(Channels);

TEST_P(Channels, LiteralBytesOfEveryPackingAreReadAndPacked) {
  const std::vector<std::tuple<std::string, Bytes, Hits>> cases{
      {"lite8", {7, 0, 172, 3, 51, 0, 254}, run_of(172, {51, 0, 254})},
      {"lite8_topbot", {6, 0, 0, 2, 1, 255}, run_of(0, {2, 510})},
      {"lite8_botbot", {6, 0, 254, 2, 1, 255}, run_of(254, {4, 1020})},
      {"lite10", {8, 0, 9, 3, 0x96, 0x04, 0x6F, 0xFC}, run_of(9, {600, 70, 1023})},
      {"zs8", {10, 0, 0xEA, 0, 0, 0, 0, 5, 1, 77}, run_of(5, {77})},
      {"zs10", {11, 0, 0x8A, 0, 0, 0, 0, 5, 1, 0xFF, 0xC0}, run_of(5, {1023})},
      {"premix", {13, 0, 0xEA, 0, 0, 0, 0, 5, 2, 0x58, 0x02, 1, 0}, run_of(5, {600, 1})}};
  for (const auto& [readout, bytes, hits] : cases) {
    SCOPED_TRACE(readout);
    EXPECT_EQ(pack_channel(readout_named(readout), hits), bytes);
    expect_channel(readout, bytes, Reason::ok, hits);
  }
}

TEST_P(Channels, VirginRawIsInReadoutOrder) {
  Bytes bytes(515);
  bytes[0] = 3, bytes[1] = 2, bytes[2] = 0xE6;
  for (int i = 0; i < 5; ++i) bytes[3 + (2 * i)] = 10 + i;
  Hits hits = run_of(0, std::vector<std::uint16_t>(256));
  hits[0].adc = 10, hits[128].adc = 11, hits[32].adc = 12, hits[160].adc = 13, hits[64].adc = 14;
  EXPECT_EQ(pack_channel(readout_named("virgin_raw"), hits), bytes);
  EXPECT_EQ(hits_of(unpack({fed_with("virgin_raw", {{3, bytes}})}).digis.host(), 50, 3), hits);
}

/// Values that the packing holds exactly: for a zero-suppressed readout in groups of `size`, else for every strip.
Hits random_hits(const Readout& readout, std::uint32_t size, Random& random) {
  const bool is_8_bit = readout.packing < fed::Packing::bits10;
  Hits hits;
  for (std::uint16_t strip = 0; strip < strips_per_channel; ++strip) {
    if (readout.kind == ChannelKind::zero_suppressed && strip % (size + 3) >= size) continue;
    const std::uint32_t adc =
        is_8_bit ? random.below(255) << static_cast<unsigned>(readout.packing) : random.below(1024);
    hits.push_back({strip, static_cast<std::uint16_t>(adc)});
  }
  return hits;
}

TEST_P(Channels, PackingAndUnpackingIsTheIdentityInEveryModeHeaderAndFormat) {
  Random random(1);
  std::vector<FedContent> feds;
  std::map<std::uint32_t, Hits> packed;
  for (const Readout& readout : readouts) {
    for (int variant = 0; variant < 6; ++variant) {
      FedContent& fed = feds.emplace_back(fed_with(readout.name, {}, first_fed_id + feds.size()));
      fed.header = static_cast<fed::HeaderType>(1 + (variant % 2));
      fed.format = static_cast<fed::BufferFormat>(variant / 2);
      for (std::uint32_t size = 1; size <= 9; ++size) {
        const std::uint32_t channel = (size * 10) + random.below(6);
        const Hits& hits = packed[input_of(fed.id, channel)] = random_hits(readout, size, random);
        fed.channels[channel].bytes = pack_channel(readout, hits);
      }
    }
  }
  const Unpacked got = unpack(feds, {.full_checks = true, .apve_check = true});
  for (const auto& [input, hits] : packed) {
    ASSERT_EQ(hits_of(got.digis.host(), fed_of_input(input), channel_of_input(input)), hits) << "input " << input;
  }
}

TEST_P(Channels, ASingle10BitDigiInTheLastChannelOfTheLastFed) {
  const Unpacked got = unpack({fed_with("lite10", {{95, lite({255, 1, 0x96, 0})}}, 489)});
  EXPECT_EQ(hits_of(got.digis.host(), 489, 95), run_of(255, {600}));
}

TEST_P(Channels, AnUnorderedChannelLeavesNoSlotsBehindWhateverTheMemoryHeld) {
  const Bytes unordered = lite({10, 2, 30, 31, 11, 1, 32});
  for (const std::uint8_t poison : {0xFF, 0x00}) {
    open(backend(), {.poison = poison});
    expect_channel("lite8", unordered, Reason::unordered, {});
    expect_channel("lite8", unordered, Reason::unordered, run_of(10, {30, 31}), ReaderKind::cluster);
  }
}

TEST_P(Channels, TheFirstFaultEndsTheChannel) {
  for (const int faulty : {1, 16, 32, 33}) {
    Bytes groups;
    Hits before;
    for (int group = 0; group < 40; ++group) {
      const auto first = static_cast<std::uint8_t>(group == faulty ? 0 : 5 * group);
      groups.insert(groups.end(), {first, 1, 9});
      if (group < faulty) before.push_back({first, 9});
    }
    groups.insert(groups.end(), {255, 2, 9, 9});  // a second fault, which would drop all
    expect_channel("lite8", lite(groups), Reason::unordered, {});
    expect_channel("lite8", lite(groups), Reason::unordered, before, ReaderKind::cluster);
  }
  expect_channel("lite8", lite({255, 2, 9, 9, 0, 1, 9}), Reason::overrun, {}, ReaderKind::cluster);
}

TEST_P(Channels, StripsBeyondTheChannelAreAnOverrun) {
  Bytes groups(22, 50);
  groups[0] = 250, groups[1] = 20;
  expect_channel("lite8", lite(groups), Reason::overrun, {});
  groups.resize(8);  // the values that are missing do not count
  expect_channel("lite8", lite(groups), Reason::ok, run_of(250, {50, 50, 50, 50, 50, 50}));
}

TEST_P(Channels, ACountOfZeroStandsFor256) {
  Bytes groups(258, 0);
  expect_channel("lite8", lite(groups), Reason::ok, run_of(0, std::vector<std::uint16_t>(256)));
  groups.resize(600);
  expect_channel("lite8", lite(groups), Reason::unordered, {});
}

TEST_P(Channels, GroupsThatAreCutShort) {
  expect_channel("lite8", lite({4, 9, 1, 2}), Reason::ok, run_of(4, {1, 2}));
  expect_channel("lite8", lite({4, 1, 1, 0, 0}), Reason::ok, run_of(4, {1}));
  expect_channel("lite10", lite({4, 9, 0xFF}), Reason::overrun, {});
  expect_channel("lite10", lite({4, 1, 0xFF, 0xC0, 9, 1}), Reason::overrun, {});
  expect_channel("premix", {12, 0, 0xEA, 0, 0, 0, 0, 4, 2, 1, 0, 1}, Reason::overrun, {});
}

TEST_P(Channels, TheLastGroupOfTheLastBufferClaimsTooMuch) {
  for (std::size_t values = 1; values <= 8; ++values) {
    Bytes groups(2 + values, 3);
    groups[1] = 200;
    const Unpacked got = unpack({fed_with("lite8", {{95, lite(groups)}}, 489)});
    EXPECT_EQ(hits_of(got.digis.host(), 489, 95), run_of(3, std::vector<std::uint16_t>(values, 3)));
  }
}

TEST_P(Channels, LongChannels) {
  expect_channel("lite8", lite(Bytes(0xFFF - 2)), Reason::unordered, {});
  expect_channel("lite8", lite(Bytes(0x1000 - 2)), Reason::bad_channel_length, {});
}

TEST_P(Channels, PacketCodesAndMedians) {
  const Unpacked got =
      unpack({fed_with("zs8", {{0, {10, 0, 0, 1, 0, 2, 0, 5, 1, 77}}, {1, {7, 0, 0xCA, 0x2C, 0xFD, 9, 0}}})},
             {.medians = true});
  EXPECT_EQ(got.status.host().of_input(0, 0), Reason::zero_packet_code);
  EXPECT_EQ(hits_of(got.digis.host(), 50, 0), run_of(5, {77}));
  EXPECT_EQ(got.medians->host().of_input(0, 0), MedianPair{});
  EXPECT_EQ(got.medians->host().of_input(0, 1), (MedianPair{300, 9}));
}

TEST_P(Channels, StatusBitsDropAChannelWithTheFirstReasonThatApplies) {
  const std::vector<std::pair<std::uint8_t, Reason>> cases{
      {0x00, Reason::unlocked},  {0x20, Reason::out_of_sync},       {0x3B, Reason::apv_error},
      {0x3E, Reason::apv_error}, {0x37, Reason::apv_address_error}, {0x3D, Reason::apv_address_error}};
  FedContent fed = fed_with("lite8", {});
  fed.units = 0x7F;
  for (std::uint32_t i = 0; i < cases.size(); ++i) fed.channels[13 * i] = {lite({1, 1, 1}), cases[i].first};
  const Unpacked got = unpack({fed});
  for (std::uint32_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(got.status.host().of_input(0, 13 * i), cases[i].second);
    EXPECT_THAT(hits_of(got.digis.host(), 50, 13 * i), IsEmpty());
  }
  EXPECT_EQ(got.status.host().of_input(0, 84), Reason::fe_absent);
  fed.header = fed::HeaderType::apv_error;
  EXPECT_EQ(unpack({fed}).status.host().of_input(0, 13), Reason::apv_flag);
}

}  // namespace
}  // namespace stripunpack::testing
