#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/raw/event_file.hpp"

/// What the reader and the writer of FRD, the DAQ's format, share.
namespace stripunpack::frd {

/// The event header of versions 5 and 6.
struct EventHeader {
  std::uint16_t version;
  std::uint16_t flags;
  std::uint32_t run;
  std::uint32_t lumi;
  std::uint32_t event;
  std::uint32_t payload_bytes;
  std::uint32_t crc32c;
};
static_assert(sizeof(EventHeader) == 24);

inline constexpr std::uint16_t simulated_flag = 1;

/// The CRC-32C of `bytes`. To continue a CRC, pass that of the earlier bytes as `before`.
std::uint32_t crc32c(std::span<const std::uint8_t> bytes, std::uint32_t before = 0);

/// The fragment with which `payload` ends. FRD has no index, so the fragment's own trailer gives its length, and its
/// header its id. Nothing if that length is impossible.
std::optional<FedData> last_fragment(std::span<const std::uint8_t> payload);

/// The FED of the trigger control and distribution system (TCDS), which counts the events.
inline constexpr std::int64_t tcds_fed_id = 1024;

/// The event number in the TCDS fragment. An event header has only its low 32 bits or, in the DAQ's files, the level-1
/// id. Nothing unless the fragment agrees with the `header` on the run or on those 32 bits.
std::optional<std::uint64_t> tcds_number(std::span<const FedData> feds, const EventId& header);

/// A TCDS fragment that has the run, the lumi section and the event number of `id`, and zeros otherwise.
std::vector<std::uint8_t> make_tcds_fragment(const EventId& id);

}  // namespace stripunpack::frd
