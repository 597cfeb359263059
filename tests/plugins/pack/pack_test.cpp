#include "plugins/generate/simulator.hpp"
#include "tests/helpers/events.hpp"
#include "tests/helpers/heavy_ion.hpp"
#include "tests/helpers/random_inputs.hpp"

namespace stripunpack::testing {
namespace {

class Packing : public Unpacking {
 protected:
  /// The new buffer of FED 50, whose channel 0 alone is cabled.
  Bytes repack(const Bytes& buffer, bool suppresses = true) {
    const Conditions conditions(uniform_tables({{50, 0, 1, 0}}), stream());
    RawEvent raw = raw_of({{{50, buffer}}});
    Digis digis = Unpacker(backend(), {}, stream())(raw, conditions.cabling()).digis;
    Suppressor suppressor(backend(), {.hybrid = true}, stream());
    if (suppresses) digis = suppressor(digis, conditions).digis;
    const PackedFeds packed = fetched(pack(backend(), raw, digis, stream()));
    return {packed.host().buffer(0, 50).begin(), packed.host().buffer(0, 50).end()};
  }

  static FedContent one_unit(std::string_view readout, const Bytes& channel) {
    FedContent content = fed_with(readout, {{0, channel}});
    content.units = 1;
    return content;
  }

  const FedContent hybrid =
      one_unit("zs10", pack_channel(readout_named("zs10"), Hits{{10, 600}, {11, 0}, {12, 70}, {127, 30}, {128, 1023}}));
  const FedContent repacked =
      one_unit("zs8", {0x13, 0, 0xEA, 0, 0, 0, 0, 10, 1, 254, 12, 1, 70, 127, 1, 30, 128, 1, 255});
};
STRIPUNPACK_TEST_ON_ALL_BACKENDS(Packing);

TEST_P(Packing, GroupsEndAtZerosAndBetweenApvs) {
  EXPECT_EQ(repack(pack_fed(hybrid)), pack_fed(repacked));
  EXPECT_EQ(pack_fed(repacked).size(), 248);
}

TEST_P(Packing, WideDigisGetTenBits) {
  for (std::uint16_t count = 1; count < 10; ++count) {
    const Hits hits = run_of(120, std::vector<std::uint16_t>(count, 1024 - (77 * count)));
    const Bytes buffer = pack_fed(one_unit("zs10", pack_channel(readout_named("zs10"), hits)));
    EXPECT_EQ(repack(buffer, false), buffer) << count;
  }
}

TEST_P(Packing, EveryFormatBecomesOldSlink) {
  for (const auto header : {fed::HeaderType::full_debug, fed::HeaderType::apv_error}) {
    for (const auto format : {fed::BufferFormat::old_vme, fed::BufferFormat::new_format}) {
      FedContent from = hybrid;
      FedContent to = repacked;
      from.header = to.header = header;
      from.format = format;
      EXPECT_EQ(repack(pack_fed(from)), pack_fed(to));
    }
  }
}

TEST_P(Packing, ADroppedFedIsRebuiltEmptyAndOneWithoutHeadersIsLeftOut) {
  Bytes buffer = pack_fed(hybrid);
  buffer[160] ^= 1U;
  EXPECT_EQ(repack(buffer), pack_fed(one_unit("zs8", pack_channel(readout_named("zs8"), {}))));
  buffer.resize(144);
  EXPECT_EQ(repack(buffer), Bytes{});
}

/// As the packer keeps them.
Hits packable(Hits hits) {
  std::erase_if(hits, [](Hit hit) { return hit.adc == 0; });
  for (Hit& hit : hits) hit.adc = std::min<std::uint32_t>(hit.adc, fed::adc_mask);
  return hits;
}

TEST_P(Packing, UnpackingTheResultGivesTheSuppressedDigisThatAreNotZero) {
  constexpr std::uint32_t feds = 12;
  const Conditions conditions(rough_tables(feds), stream());
  std::size_t compared = 0;
  for (std::uint32_t seed = 0; seed < 16; ++seed) {
    Random random(seed);
    ClusterConfig config = random_config(random);
    config.suppression = with_method(config.suppression, seed % 2);
    RawEvent raw =
        simulate_events({seed, feds, 0.1F, std::nullopt, std::nullopt, std::nullopt, 0.3F, true, 0.2F}, 0, 1, stream());
    Unpacked unpacked = unpack(raw, {}, conditions.cabling());
    const HeavyIonChain chain(backend(), raw, unpacked, conditions, config, stream());

    FedBuffers written;
    for (std::uint32_t id = first_fed_id; id < first_fed_id + feds; ++id)
      written.emplace_back(id,
                           Bytes(chain.packed.host().buffer(0, id).begin(), chain.packed.host().buffer(0, id).end()));
    const Unpacked again = unpack(raw_of({written}), {}, conditions.cabling());
    for (const std::uint32_t input : conditions.cabling()->host().input) {
      const auto hits = [&](const Digis& digis) {
        return hits_of(digis.host(), fed_of_input(input), channel_of_input(input));
      };
      ASSERT_EQ(hits(again.digis), packable(hits(chain.suppressed.digis))) << "seed " << seed << ", input " << input;
    }
    compared += again.digis.host().shape.digis;
  }
  EXPECT_GT(compared, 100'000);
}

}  // namespace
}  // namespace stripunpack::testing
