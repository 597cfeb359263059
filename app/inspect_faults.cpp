#include "app/inspect_faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "plugins/unpack/reference/channel.hpp"
#include "plugins/unpack/rules/fed_buffer.hpp"

namespace stripunpack {
namespace {

using reference::Bytes;

class FaultFinder {
 public:
  FaultFinder(Bytes bytes, const UnpackConfig& config)
      : bytes_(bytes), config_(config), buffer_(bytes, config), headers_(bytes.data(), bytes.size()) {
    headers_.open();
  }

  std::vector<FaultSite> find() const {
    const Reason verdict = buffer_.verdict();
    std::vector<FaultSite> sites;
    if (verdict != Reason::ok) sites.push_back(of_fed(verdict));
    if (verdict != Reason::ok && verdict <= Reason::bad_readout_mode) return sites;
    reference::Channel decoded;
    for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel) {
      reference::read_channel(buffer_, channel, config_, decoded);
      if (decoded.reason != Reason::ok) sites.push_back(of_channel(channel, decoded));
    }
    return sites;
  }

 private:
  FaultSite of_fed(Reason reason) const {
    namespace tracker = fed::tracker_header;
    namespace trailer = fed::trailer;
    const std::size_t last = (bytes_.size() / fed::word_bytes) - 1;
    switch (reason) {
      using enum Reason;
      case bad_format: return stored(reason, {}, (2 * fed::word_bytes) - 1);
      case bad_header_type:
      case spy_mode:
      case bad_readout_mode: return in_field<tracker::Mode>(reason, {}, 1);
      case fe_overflow: return in_field<tracker::OverflowMask>(reason, {}, 1);
      case channel_begins_past_end:
      case channel_too_short:
      case channel_ends_past_end:
      case payload_length_mismatch: return where_the_channels_end(reason);
      case bad_source_id: return in_field<fed::daq_header::SourceId>(reason, {}, 0);
      case bad_marker: {
        const bool begins_well = fed::daq_header::Marker::of(headers_.daq_header()) == fed::daq_header::marker;
        return in_field<trailer::Marker>(reason, {}, begins_well ? last : 0);
      }
      case slink_error:
      case wrong_fed_flag: return in_field<trailer::WrongFed>(reason, {}, last);
      case bad_length: return in_field<trailer::Words>(reason, {}, last);
      case slink_crc_flag: return in_field<trailer::LinkCrcError>(reason, {}, last);
      case bad_crc: return in_field<trailer::Crc>(reason, {}, last);
      case packet_code_mismatch: return first_wrong_code();
      case fe_length_mismatch: return first_wrong_length();
      default: return stored(reason, {}, bytes_.size());  // the size is wrong
    }
  }

  FaultSite of_channel(std::uint32_t channel, const reference::Channel& decoded) const {
    namespace tracker = fed::tracker_header;
    const Reason reason = decoded.reason;
    const std::uint32_t unit = channel / channels_per_unit;
    const bool is_debug = headers_.has_full_debug_header();
    switch (reason) {
      using enum Reason;
      case fe_absent:
        return is_debug ? in_unit_header(reason, channel, unit, fed::full_debug::length_offset)
                        : in_field<tracker::MissingMask>(reason, channel, 1);
      case fe_disabled: return in_field<tracker::EnableMask>(reason, channel, 1);
      case fe_address_error: return in_field<tracker::AddressGoodMask>(reason, channel, 1);
      case apv_flag:
      case unlocked:
      case out_of_sync:
      case apv_error:
      case apv_address_error: {
        const std::uint32_t place = channel % channels_per_unit;
        const std::uint32_t width = is_debug ? fed::full_debug::status_bits : fed::apv_error::status_bits;
        const std::uint32_t highest_fault = std::bit_width(headers_.status_faults(unit, place)) - 1;
        return in_unit_header(reason, channel, unit, ((width * (channels_per_unit - 1 - place)) + highest_fault) / 8);
      }
      case unordered: return in_channel(reason, channel, end_of(decoded.used));
      case overrun: return in_channel(reason, channel, end_of(decoded.used) - fed::group_header_bytes);
      case zero_packet_code: return in_channel(reason, channel, begin_of(channel) + fed::packet_code_offset);
      default: return in_channel(reason, channel, begin_of(channel));  // its length is wrong
    }
  }

  /// The first channel that was not found, or else the end of the last unit.
  FaultSite where_the_channels_end(Reason reason) const {
    std::size_t position = headers_.payload_begin();
    for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel) {
      const std::uint32_t unit = channel / channels_per_unit;
      if (!headers_.is_present(unit) || (headers_.enabled_units() >> unit & 1U) == 0) continue;
      if (buffer_.channel_bytes(channel).empty()) return in_payload(reason, channel, position, 0);
      position = end_of(buffer_.channel_bytes(channel));
      if ((channel + 1) % channels_per_unit == 0) position = round_up<std::size_t>(position, fed::word_bytes);
    }
    return in_payload(reason, {}, position, {});
  }

  FaultSite first_wrong_code() const {
    std::uint32_t channel = 0;
    const auto is_wrong = [&] {
      return buffer_.channel_status(channel) == Reason::ok &&
             reference::packet_code_of(buffer_.channel_bytes(channel)) != buffer_.expected_packet_code();
    };
    while (channel + 1 < channels_per_fed && !is_wrong()) ++channel;
    return in_channel(Reason::packet_code_mismatch, channel, begin_of(channel) + fed::packet_code_offset);
  }

  FaultSite first_wrong_length() const {
    const auto is_wrong = [&](std::uint32_t unit) {
      std::size_t length = 0;
      for (std::uint32_t place = 0; place < channels_per_unit; ++place)
        length += buffer_.channel_bytes((unit * channels_per_unit) + place).size();
      return length != headers_.stated_length(unit) && (headers_.units_with_address_error() >> unit & 1U) == 0;
    };
    std::uint32_t unit = 0;
    while (unit + 1 < units_per_fed && !is_wrong(unit)) ++unit;
    return in_unit_header(Reason::fe_length_mismatch, unit * channels_per_unit, unit, fed::full_debug::length_offset);
  }

  std::size_t begin_of(std::uint32_t channel) const { return buffer_.position_of(buffer_.channel_bytes(channel)); }
  std::size_t end_of(Bytes part) const { return buffer_.position_of(part) + part.size(); }

  /// The lowest byte of a field of the first, second or last word. In VME order their halves are exchanged.
  template <class Field>
  FaultSite in_field(Reason reason, std::optional<std::uint32_t> channel, std::size_t word) const {
    const std::size_t halves = headers_.tracker_header() == headers_.received_word(1) ? 0 : 4;
    return stored(reason, channel, (word * fed::word_bytes) + ((std::countr_zero(Field::mask) / 8U) ^ halves));
  }

  FaultSite in_unit_header(Reason reason, std::uint32_t channel, std::uint32_t unit, std::uint32_t byte) const {
    const std::uint32_t size =
        headers_.has_full_debug_header() ? fed::full_debug::unit_bytes : fed::apv_error::unit_bytes;
    return stored(reason, channel, (fed::fe_header_offset + (unit * size) + byte) ^ headers_.flip() ^ 7U);
  }

  FaultSite in_channel(Reason reason, std::uint32_t channel, std::size_t position) const {
    return in_payload(reason, channel, position, position - begin_of(channel));
  }

  FaultSite in_payload(Reason reason, std::optional<std::uint32_t> channel, std::size_t position,
                       std::optional<std::size_t> byte_of_channel) const {
    const std::size_t end = headers_.payload_end();
    return {reason,          channel, position < end ? position ^ headers_.flip() : end,
            byte_of_channel, true,    show(headers_.payload_begin(), position, end, headers_.flip())};
  }

  FaultSite stored(Reason reason, std::optional<std::uint32_t> channel, std::size_t byte) const {
    return {reason, channel, byte, std::nullopt, false, show(0, byte, bytes_.size(), 0)};
  }

  std::string show(std::size_t begin, std::size_t marked, std::size_t end, std::size_t flip) const {
    constexpr std::size_t each_side = 8;
    std::string text;
    for (std::size_t i = std::max(begin + each_side, marked) - each_side; i < std::min(end, marked + each_side + 1);
         ++i)
      text += i == marked ? fmt::format(" [{:02x}]", bytes_[i ^ flip]) : fmt::format(" {:02x}", bytes_[i ^ flip]);
    return (marked < end ? text : text + " [end]").substr(1);
  }

  Bytes bytes_;
  UnpackConfig config_;
  reference::Buffer buffer_;
  FedBuffer headers_;
};

}  // namespace

std::vector<FaultSite> find_faults(const FedData& fed, const UnpackConfig& config) {
  if (!is_strip_fed(fed.id)) return {};
  const std::vector<std::uint8_t> aligned(fed.bytes.begin(), fed.bytes.end());
  return FaultFinder(aligned, config).find();
}

}  // namespace stripunpack
