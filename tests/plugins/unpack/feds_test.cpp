#include "plugins/generate/simulator.hpp"
#include "tests/helpers/events.hpp"

namespace stripunpack::testing {
namespace {

class Feds : public Unpacking {
 protected:
  /// Each buffer becomes a FED of one event. Returns their verdicts, on which the reference must agree.
  std::vector<Reason> verdicts(const std::vector<Bytes>& buffers, const UnpackConfig& config = {}) {
    FedBuffers event;
    for (const Bytes& buffer : buffers) event.emplace_back(first_fed_id + event.size(), buffer);
    const Unpacked got = unpack_like_reference(raw_of({event}), config);
    return {got.status.host().feds.begin(), got.status.host().feds.begin() + buffers.size()};
  }

  static Bytes with_flipped(std::size_t word, std::uint64_t bits) {
    std::vector<std::uint64_t> words = lay_out_fed(fed_with("lite8", {}));
    words[std::min(word, words.size() - 1)] ^= bits;
    return seal_fed(words, fed::BufferFormat::old_slink);
  }

  static constexpr std::size_t trailer = 1000;
};
STRIPUNPACK_TEST_ON_ALL_BACKENDS(Feds);

TEST_P(Feds, ALiteralBuffer) {
  // The APV-error header with one unit. The CRC was worked out apart from the packer.
  const Bytes literal{0x00, 0x32, 0x00, 0x00, 0x00, 0x00, 0x00, 0x55, 0x00, 0xFE, 0x00, 0x01, 0x01, 0xDE, 0x2C, 0xED,
                      0xFF, 0xFF, 0xFF, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
                      0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x02, 0x2A, 0x15, 0x02, 0x09, 0x00, 0x06,
                      0x00, 0x02, 0x00, 0x02, 0x00, 0x02, 0x00, 0x02, 0x00, 0x02, 0x00, 0x02, 0x00, 0x02, 0x00, 0x02,
                      0x00, 0x00, 0x00, 0x00, 0x00, 0x02, 0x00, 0x02, 0x80, 0x00, 0x26, 0x52, 0x0A, 0x00, 0x00, 0xA0};
  FedContent fed = fed_with("lite8", {{0, {6, 0, 9, 2, 21, 42}}});
  fed.header = fed::HeaderType::apv_error;
  fed.units = 1;
  EXPECT_EQ(pack_fed(fed), literal);
  EXPECT_EQ(hits_of(unpack(raw_of({{{50, literal}}})).digis.host(), 50, 0), run_of(9, {21, 42}));
}

TEST_P(Feds, EachFaultOfTheFrameHasItsReason) {
  using enum Reason;
  EXPECT_EQ(
      verdicts({{},
                Bytes(20),
                Bytes(16),
                Bytes(400),
                with_flipped(1, 0xCULL << 48U),
                with_flipped(1, 1U << 16U),
                with_flipped(trailer, 1U << 15U),
                with_flipped(0, 1U << 19U),
                with_flipped(trailer, 1U << 14U),
                with_flipped(0, 1ULL << 60U),
                with_flipped(trailer, 1ULL << 63U),
                with_flipped(trailer, 1ULL << 32U),
                with_flipped(trailer, 4),
                with_flipped(trailer, 0)}),
      (std::vector{empty, size_not_multiple_of_8, too_short, bad_format, channel_too_short, fe_overflow, slink_error,
                   bad_source_id, wrong_fed_flag, bad_marker, bad_marker, bad_length, slink_crc_flag, ok}));
}

TEST_P(Feds, TheCrcSeesAFlippedBitInAnyWord) {
  const Bytes good = simulate_fed({.occupancy = 0.05F, .format = fed::BufferFormat::new_format}, 0, 50);
  std::vector<Bytes> buffers;
  for (std::size_t word = 0; word < std::min<std::size_t>(good.size() / 8, fed_count); ++word) {
    buffers.push_back(good);
    buffers.back()[(8 * word) + (word % 7)] ^= 1U << (word % 8);
  }
  EXPECT_THAT(verdicts(buffers), ::testing::Not(::testing::Contains(Reason::ok)));
  EXPECT_THAT(verdicts(buffers, {.crc = false}), ::testing::Not(::testing::Contains(Reason::bad_crc)));
}

TEST_P(Feds, AFedCutAtEveryMultipleOf8IsDropped) {
  const Bytes whole = simulate_fed({}, 0, 50);
  std::vector<Bytes> cuts;
  for (auto end = whole.begin(); end != whole.end(); end += 8) cuts.emplace_back(whole.begin(), end);
  EXPECT_THAT(verdicts(cuts), ::testing::Not(::testing::Contains(Reason::ok)));
}

TEST_P(Feds, ChannelLengthsAreNotTrusted) {
  using enum Reason;
  const auto with_length = [](std::uint16_t length) {
    return pack_fed(fed_with(
        "zs8", {{40, {static_cast<std::uint8_t>(length), static_cast<std::uint8_t>(length >> 8U), 0xEA, 0, 0, 0, 0}}}));
  };
  EXPECT_EQ(verdicts({with_length(0), with_length(1), with_length(6), with_length(7), with_length(0xFFF),
                      with_length(0xFFFF)}),
            (std::vector{channel_too_short, channel_too_short, channel_too_short, ok, channel_ends_past_end,
                         channel_ends_past_end}));
}

TEST_P(Feds, APayloadOver64KiBIsDroppedAndOneJustUnderIsRead) {
  const auto with_samples = [](std::size_t count) {
    FedContent fed = fed_with("scope", {});
    fed.channels.fill({pack_channel(readout_named("scope"), run_of(0, std::vector<std::uint16_t>(count, 5)))});
    return pack_fed(fed);
  };
  EXPECT_EQ(verdicts({with_samples(339), with_samples(340)}), (std::vector{Reason::ok, Reason::payload_over_64k}));
}

TEST_P(Feds, AllHeaderNibblesOverSoundAndZeroPayloads) {
  for (const bool zeros : {false, true}) {
    FedContent fed = fed_with("zs8", {{5, pack_channel(readout_named("zs8"), run_of(3, {9, 9, 9}))}});
    if (zeros) fed.channels.fill({Bytes(7)});
    std::vector<Bytes> buffers;
    for (std::uint64_t nibbles = 0; nibbles < 256; ++nibbles) {
      std::vector<std::uint64_t> words = lay_out_fed(fed);
      words[1] = (words[1] & ~(0xFFULL << 48U)) | (nibbles << 48U);
      buffers.push_back(seal_fed(words, fed.format));
    }
    const std::vector<Reason> got = verdicts(buffers);
    EXPECT_EQ(got[0x1A], zeros ? Reason::channel_too_short : Reason::ok);
    EXPECT_EQ(got[0x1E], Reason::spy_mode);
    EXPECT_EQ(got[0x4A], Reason::bad_header_type);
    EXPECT_EQ(verdicts(buffers, {.legacy = true})[0x11],
              zeros ? Reason::channel_too_short : Reason::unknown_mode_as_scope);
  }
}

TEST_P(Feds, WrongUnitLengthsMatterOnlyToTheFullChecks) {
  const Bytes buffer = with_flipped(5, 0x40ULL << 48U);
  EXPECT_EQ(verdicts({buffer})[0], Reason::ok);
  EXPECT_EQ(verdicts({buffer}, {.full_checks = true})[0], Reason::fe_length_mismatch);
}

TEST_P(Feds, DamageToOneFedNeverChangesAnother) {
  const SimulatorConfig sound{.feds = 40, .readout = std::nullopt};
  SimulatorConfig damaged = sound;
  damaged.damage = 1;
  FedBuffers event;
  for (std::uint32_t id = 50; id < 90; ++id) event.emplace_back(id, simulate_fed(id % 2 == 0 ? sound : damaged, 0, id));
  const Unpacked got = unpack(raw_of({event}));
  const Unpacked expected = unpack(simulate_events(sound, 0, 1, stream()));
  for (std::uint32_t id = 50; id < 90; id += 2) {
    for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel) {
      ASSERT_EQ(hits_of(got.digis.host(), id, channel), hits_of(expected.digis.host(), id, channel));
    }
  }
}

}  // namespace
}  // namespace stripunpack::testing
