#pragma once

#include <cstdint>
#include <span>

#include "plugins/replay/event_file.hpp"

/// What the reader and the writer of FRD, the DAQ's format, share.
namespace stripunpack::frd {

/// Of versions 5 and 6.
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

/// The CRC-32C of `bytes`, after bytes that had the CRC `before`.
std::uint32_t crc32c(std::span<const std::uint8_t> bytes, std::uint32_t before = 0);

/// The fragment with which `payload` ends. FRD has no index, so the fragment's own trailer gives its length, and its
/// header its id. Nothing if that length is impossible.
std::optional<FedData> last_fragment(std::span<const std::uint8_t> payload);

/// The event number in the fragment of the trigger control system, if that has one that ends in the 32 bits `low`.
std::optional<std::uint64_t> long_number(std::span<const FedData> feds, std::uint32_t low);

}  // namespace stripunpack::frd
