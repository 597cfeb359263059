#include "io/raw/frd.hpp"

#include <isa-l/crc.h>

#include <algorithm>

#include "dataformats/fed_layout.hpp"
#include "support/bytes.hpp"

namespace stripunpack::frd {

constexpr std::size_t tcds_run_offset = 40;
constexpr std::size_t tcds_lumi_offset = 68;
constexpr std::size_t tcds_number_offset = 96;

std::uint32_t crc32c(std::span<const std::uint8_t> bytes, std::uint32_t before) {
  return ~crc32_iscsi(const_cast<std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), ~before);
}

std::optional<FedData> last_fragment(std::span<const std::uint8_t> payload) {
  if (payload.size() < fed::word_bytes) return std::nullopt;
  const std::size_t words = fed::trailer::Words::of(load<std::uint64_t>(payload, payload.size() - fed::word_bytes));
  if (words < 2 || words * fed::word_bytes > payload.size()) return std::nullopt;
  const auto bytes = payload.last(words * fed::word_bytes);
  return FedData{fed::daq_header::SourceId::of(load<std::uint64_t>(bytes, 0)), bytes};
}

std::optional<std::uint64_t> tcds_number(std::span<const FedData> feds, const EventId& header) {
  const auto tcds = std::ranges::find(feds, tcds_fed_id, &FedData::id);
  if (tcds == feds.end() || tcds->bytes.size() < tcds_number_offset + sizeof(std::uint64_t)) return std::nullopt;
  const auto number = load<std::uint64_t>(tcds->bytes, tcds_number_offset);
  const bool agrees = load<std::uint32_t>(tcds->bytes, tcds_run_offset) == header.run ||
                      static_cast<std::uint32_t>(number) == header.event;
  return agrees ? std::optional(number) : std::nullopt;
}

std::vector<std::uint8_t> make_tcds_fragment(const EventId& id) {
  using namespace fed;
  constexpr std::uint64_t words = 128;
  std::vector<std::uint8_t> bytes(words * word_bytes);
  store(bytes, 0, daq_header::Marker::with(daq_header::marker) | daq_header::SourceId::with(tcds_fed_id));
  store(bytes, tcds_run_offset, id.run);
  store(bytes, tcds_lumi_offset, id.lumi);
  store(bytes, tcds_number_offset, id.event);
  store(bytes, bytes.size() - word_bytes, trailer::Marker::with(trailer::marker) | trailer::Words::with(words));
  return bytes;
}

}  // namespace stripunpack::frd
