#include "plugins/replay/frd.hpp"

#include <isa-l/crc.h>

#include <algorithm>

#include "dataformats/fed_layout.hpp"
#include "support/bytes.hpp"

namespace stripunpack::frd {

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

std::optional<std::uint64_t> long_number(std::span<const FedData> feds, std::uint32_t low) {
  constexpr std::int64_t tcds_id = 1024;
  constexpr std::size_t offset = 96;
  const auto tcds = std::ranges::find(feds, tcds_id, &FedData::id);
  if (tcds == feds.end() || tcds->bytes.size() < offset + sizeof(std::uint64_t)) return std::nullopt;
  const auto number = load<std::uint64_t>(tcds->bytes, offset);
  return static_cast<std::uint32_t>(number) == low ? std::optional(number) : std::nullopt;
}

}  // namespace stripunpack::frd
