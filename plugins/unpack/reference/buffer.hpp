#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "dataformats/fed_layout.hpp"
#include "dataformats/reason.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack::reference {

using Bytes = std::span<const std::uint8_t>;

/// One FED's buffer: its headers, its channels, and the decisions about it as a whole.
class Buffer {
 public:
  Buffer(Bytes received, const UnpackConfig& config);

  /// Why the FED is dropped, or `ok`. The other functions are for a FED that is not.
  Reason verdict() const { return verdict_; }

  fed::Mode mode() const { return static_cast<fed::Mode>(fed::tracker_header::Mode::of(tracker_header_)); }
  /// Why the headers say to drop a channel, or `ok`.
  Reason channel_status(std::uint32_t channel) const;
  /// A channel in stream order, with its header.
  Bytes channel_bytes(std::uint32_t channel) const { return channels_[channel]; }
  /// Where some of those bytes begin, counted as `ChannelPlace` does from the start of the buffer.
  std::uint32_t position_of(Bytes part) const {
    return normal_.size() - fed::word_bytes - stream_.size() + (part.data() - stream_.data());
  }
  /// 7 if the payload's words were received as they are in the old S-link format, and 3 if their halves were exchanged.
  std::uint32_t flip() const { return flip_; }
  /// The packet code of the first channel in the payload.
  std::uint8_t first_packet_code() const {
    return stream_.size() > fed::packet_code_offset ? stream_[fed::packet_code_offset] : 0;
  }
  /// What the full checks ask of each channel; 0 if any code will do.
  std::uint8_t expected_packet_code() const;

 private:
  Reason read(Bytes received);
  Reason find_channels();
  Reason check_frame() const;
  Reason check_fully() const;
  bool packet_codes_match() const;
  std::uint16_t crc() const;

  std::uint64_t word(std::size_t index) const;
  bool has_full_debug_header() const;
  Bytes unit_header(std::uint32_t unit) const;
  std::uint32_t stated_length(std::uint32_t unit) const;
  bool is_present(std::uint32_t unit) const;
  bool is_enabled(std::uint32_t unit) const;
  bool has_address_error(std::uint32_t unit) const;
  Reason status_bits(std::uint32_t channel) const;

  UnpackConfig config_;
  std::vector<std::uint8_t> normal_;  ///< the buffer with the halves of its words in the normal order
  std::vector<std::uint8_t> stream_;  ///< the payload in stream order
  std::uint64_t tracker_header_ = 0;
  std::uint32_t flip_ = 7;
  std::array<Bytes, channels_per_fed> channels_{};
  std::size_t end_of_units_ = 0;
  Reason verdict_;
};

/// The code in a channel's header; 0 if the channel is too short to have one.
inline std::uint8_t packet_code_of(Bytes channel) {
  return channel.size() > fed::packet_code_offset ? channel[fed::packet_code_offset] : 0;
}

}  // namespace stripunpack::reference
