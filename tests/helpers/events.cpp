#include "tests/helpers/events.hpp"

#include <algorithm>

#include "dataformats/compare.hpp"

namespace stripunpack {

void PrintTo(const Hit& hit, std::ostream* out) { *out << hit.strip << ':' << hit.adc; }
void PrintTo(Reason reason, std::ostream* out) { *out << name_of(reason); }

}  // namespace stripunpack

namespace stripunpack::testing {

void expect_same_views(const AnyView& got, const AnyView& expected) {
  ASSERT_EQ(got.events, expected.events);
  for (std::uint32_t event = 0; event < got.events; ++event) {
    const Comparison comparison = compare(got, event, expected, event);
    ASSERT_TRUE(comparison.differences.empty())
        << got.levels.back().row << " of event " << event << ", " << comparison.differences[0];
  }
}

Readout readout_named(std::string_view name) {
  return readouts.at(std::ranges::find(readouts, name, &Readout::name) - readouts.begin());
}

Hits run_of(std::uint32_t first, const std::vector<std::uint16_t>& adcs) {
  Hits hits;
  hits.reserve(adcs.size());
  for (const std::uint16_t adc : adcs) hits.push_back({static_cast<std::uint16_t>(first++), adc});
  return hits;
}

FedContent fed_with(std::string_view readout, const std::map<std::uint32_t, Bytes>& channels, std::uint32_t id) {
  FedContent fed{.id = id, .mode = readout_named(readout).mode};
  fed.channels.fill({pack_channel(readout_named(readout), {})});
  for (const auto& [channel, bytes] : channels) fed.channels.at(channel).bytes = bytes;
  return fed;
}

FedBuffers event_of(const std::vector<FedContent>& feds) {
  FedBuffers event;
  for (const FedContent& fed : feds) event.emplace_back(fed.id, pack_fed(fed));
  return event;
}

Hits hits_of(const DigisView& digis, std::uint32_t fed_id, std::uint32_t channel, std::uint32_t event) {
  const Range range = digis.of_row(event, digis.cabling.row_of_input[input_of(fed_id, channel)]);
  Hits hits;
  for (std::uint32_t i = range.begin; i < range.end; ++i) hits.push_back({digis.strip[i], digis.adc[i]});
  return hits;
}

ConditionsTables uniform_tables(std::vector<Connection> connections, float noise) {
  const std::size_t rows = connections.size();
  return {.connections = std::move(connections),
          .noise = std::vector(rows * strips_per_channel, noise),
          .gain = std::vector(rows * apvs_per_channel, 1.0F),
          .bad = Bytes(rows * strips_per_channel)};
}

void expect_same(const Digis& got, const Digis& expected) {
  EXPECT_EQ(got.host().shape.digis, expected.host().shape.digis);
  expect_same_views(got.host(), expected.host());
}

void expect_same(const Status& got, const Status& expected) { expect_same_views(got.host(), expected.host()); }

void expect_same(const Unpacked& got, const Unpacked& expected) {
  expect_same(got.digis, expected.digis);
  expect_same(got.status, expected.status);
  EXPECT_TRUE(std::ranges::equal(got.locs.host().places, expected.locs.host().places));
  if (expected.medians) expect_same_views(got.medians.value().host(), expected.medians->host());
}

void expect_same(const Clusters& got, const Clusters& expected) {
  EXPECT_EQ(got.host().shape.clusters, expected.host().shape.clusters);
  EXPECT_EQ(got.host().shape.amplitudes, expected.host().shape.amplitudes);
  expect_same_views(got.host(), expected.host());
}

Unpacked fetch_all(Unpacked unpacked, const Stream& stream) {
  unpacked.locs.fetch(stream);
  unpacked.digis.fetch(stream);
  unpacked.status.fetch(stream);
  if (unpacked.medians) unpacked.medians->fetch(stream);
  return unpacked;
}

const std::shared_ptr<const Cabling>& Unpacking::fed_order() {
  if (!fed_order_) fed_order_ = Cabling::in_fed_order(stream());
  return fed_order_;
}

Unpacked Unpacking::unpack(RawEvent raw, const UnpackConfig& config, std::shared_ptr<const Cabling> cabling) {
  if (!cabling) cabling = fed_order();
  return fetch_all(Unpacker(backend(), config, stream())(raw, cabling), stream());
}

Unpacked Unpacking::unpack_like_reference(const RawEvent& raw, const UnpackConfig& config,
                                          std::shared_ptr<const Cabling> cabling) {
  if (!cabling) cabling = fed_order();
  Unpacked got = unpack(raw, config, cabling);
  RawEvent again = raw;
  expect_same(got, Unpacker(Backend::reference, config, stream())(again, cabling));
  return got;
}

}  // namespace stripunpack::testing
