// `cpu` against `reference`, from one FED buffer to the clusters of both chains, and through the heavy-ion chain. The
// input has a byte for each option, in the order in which they are taken here, and then the buffer.

#include <fmt/core.h>
#include <hwy/targets.h>

#include <cstring>

#include "dataformats/compare.hpp"
#include "dataformats/fed_buffers.hpp"
#include "plugins/cluster/clusterizer.hpp"
#include "plugins/generate/pack_channel.hpp"
#include "plugins/generate/pack_fed.hpp"
#include "plugins/unpack/unpacker.hpp"
#include "support/bytes.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/helpers/heavy_ion.hpp"
#include "tests/helpers/random_inputs.hpp"

namespace stripunpack::fuzz {
namespace {

constexpr std::uint32_t cabled_feds = 2;

UnpackConfig take_reading(Input& input) {
  return {input.flag() ? ReaderKind::cluster : ReaderKind::digi,
          input.flag(),
          input.flag(),
          input.flag(),
          input.flag(),
          input.flag()};
}

ClusterConfig take_clustering(Input& input) {
  // The square gives fine steps among the usual thresholds, and still reaches those that no signal passes.
  const auto threshold = [&] {
    const auto root = static_cast<float>(input.byte());
    return root * root / 100;
  };
  return {.channel_threshold = threshold(),
          .seed_threshold = threshold(),
          .cluster_threshold = threshold(),
          .max_holes = input.byte(),
          .max_bad = input.byte(),
          .max_adjacent_bad = input.byte(),
          .max_size = ClusterConfig::offline_max_size * input.byte() / 255,
          .charge_cut = 100 * threshold(),
          .saturate = input.flag(),
          .remove_apv_shots = input.flag(),
          .suppression = {input.flag(), input.flag(), threshold(), threshold()}};
}

/// The input has the buffer's words, whose count and CRC are put right.
Bytes take_words(Input& input, fed::BufferFormat format) {
  const Bytes bytes = input.rest();
  std::vector<std::uint64_t> words(bytes.size() / fed::word_bytes);
  if (words.empty()) return {};
  std::memcpy(words.data(), bytes.data(), words.size() * fed::word_bytes);
  words.back() = (words.back() & ~fed::trailer::Words::mask) | fed::trailer::Words::with(words.size());
  return seal_fed(std::move(words), format);
}

/// The input has the channels without their lengths, and a sound frame is built around them.
Bytes take_channels(Input& input, std::uint32_t id, fed::BufferFormat format) {
  const Readout& readout = readouts[input.byte() % readouts.size()];
  FedContent content{.id = id,
                     .mode = readout.mode,
                     .header = input.flag() ? fed::HeaderType::apv_error : fed::HeaderType::full_debug,
                     .format = format,
                     .units = input.byte()};
  content.channels.fill({pack_channel(readout, {})});
  for (std::size_t channel = input.byte(); channel < channels_per_fed && !input.is_empty(); ++channel) {
    Bytes& bytes = content.channels[channel].bytes = input.part();
    bytes.insert(bytes.begin(), fed::lite_header_bytes, 0);
    store<std::uint16_t>(bytes, 0, bytes.size());
  }
  return pack_fed(content);
}

RawEvent take_event(Input& input) {
  const std::uint32_t id = first_fed_id + (input.byte() % (cabled_feds + 1));
  const auto format = static_cast<fed::BufferFormat>(input.byte() % 3);
  const auto take_buffer = [&] {
    switch (input.byte() % 3) {
      case 0: return input.rest();
      case 1: return take_words(input, format);
      default: return take_channels(input, id, format);
    }
  };
  const FedBuffers event{{id, take_buffer()}};
  return gather_events({&event, 1}, 0, 1, host_stream());
}

template <class View>
std::vector<std::string_view> columns_of(View view) {
  std::vector<std::string_view> columns;
  view.for_each_column([&](const auto& column, std::size_t size, const ColumnInfo& = {}) {
    columns.emplace_back(reinterpret_cast<const char*>(column.data()), size * sizeof(*column.data()));
  });
  return columns;
}

template <class View>
void require_same(const View& got, const View& expected) {
  // Under the sanitizers, going through the values of all FEDs would take most of the time.
  if (columns_of(got) == columns_of(expected)) return;
  for (const std::string& difference : compare(got, 0, expected, 0).differences)
    require(false, fmt::format("the back ends have the same {}: {}", View::name, difference));
}

/// Makes the cpu back end use one of the instruction sets that the machine has.
class InstructionSet {
 public:
  explicit InstructionSet(std::size_t choice) {
    static const std::vector<std::int64_t> all = hwy::SupportedAndGeneratedTargets();
    hwy::SetSupportedTargetsForTest(all[choice % all.size()]);
  }
  ~InstructionSet() { hwy::SetSupportedTargetsForTest(0); }
  InstructionSet(const InstructionSet&) = delete;
  InstructionSet& operator=(const InstructionSet&) = delete;
};

}  // namespace

std::size_t decode_fed(Input input) {
  const Stream& stream = host_stream();
  static const Conditions conditions(testing::rough_tables(cabled_feds), stream);
  static const auto fed_order = Cabling::in_fed_order(stream);
  const std::uint8_t variant = input.byte();
  const InstructionSet instruction_set(variant);
  const UnpackConfig reading = take_reading(input);
  ClusterConfig config = take_clustering(input);
  config.reading = {
      .reader = ReaderKind::cluster, .crc = reading.crc, .apve_check = reading.apve_check, .legacy = reading.legacy};
  config.stops_at_hybrid = false;
  config.suppression.restore_baseline = (variant & 0x20U) != 0;
  RawEvent raw = take_event(input);

  // A FED without cabling is unpacked in FED order, which alone gives scope samples.
  const bool is_cabled = !raw.host().fragment(0, first_fed_id + cabled_feds).is_present();
  const auto cabling = is_cabled ? conditions.cabling() : fed_order;

  Unpacked got = Unpacker(Backend::cpu, reading, stream)(raw, cabling);
  Unpacked expected = Unpacker(Backend::reference, reading, stream)(raw, cabling);
  require_same(got.status.host(), expected.status.host());
  require_same(got.digis.host(), expected.digis.host());
  if (reading.medians) require_same(got.medians.value().host(), expected.medians.value().host());
  if (!is_cabled) return expected.digis.host().shape.digis;

  Clusterizer cpu(Backend::cpu, config, stream);
  Clusterizer reference(Backend::reference, config, stream);
  require_same(cpu(got.digis, conditions).host(), reference(expected.digis, conditions).host());
  const Clustered got_from_raw = cpu(raw, conditions);
  const Clustered expected_from_raw = reference(raw, conditions);
  require_same(got_from_raw.status.host(), expected_from_raw.status.host());
  require_same(got_from_raw.clusters.host(), expected_from_raw.clusters.host());

  config.suppression = testing::with_method(config.suppression, variant >> 6U);
  testing::HeavyIonChain(Backend::cpu, raw, got, conditions, config, stream)
      .for_each_pair({Backend::reference, raw, expected, conditions, config, stream},
                     [](const auto& ours, const auto& right) { require_same(ours.host(), right.host()); });
  return expected.digis.host().shape.digis + expected_from_raw.clusters.host().shape.clusters;
}

}  // namespace stripunpack::fuzz
