#include "plugins/unpack/reference/buffer.hpp"

#include <algorithm>
#include <cstring>

namespace stripunpack::reference {
namespace {

using fed::Mode;
using fed::word_bytes;
namespace tracker = fed::tracker_header;

std::uint64_t word_at(Bytes bytes, std::size_t index) {
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes[index * word_bytes], word_bytes);
  return word;
}

void exchange_halves(std::vector<std::uint8_t>& bytes, std::size_t first_word, std::size_t end_word) {
  for (std::size_t word = first_word; word < end_word; ++word) {
    std::uint8_t* start = &bytes[word * word_bytes];
    std::swap_ranges(start, start + 4, start + 4);
  }
}

std::size_t minimum_length(Mode mode) {
  switch (mode) {
    case Mode::invalid:
    case Mode::scope:
    case Mode::virgin_raw:
    case Mode::processed_raw: return fed::raw_header_bytes;
    case Mode::zs:
    case Mode::zs_fake: return fed::zs_header_bytes;
    default: return fed::lite_header_bytes;
  }
}

/// `crc_tables[n][byte]` is the CRC of that byte with `n` zero bytes after it.
constexpr auto crc_tables = [] {
  std::array<std::array<std::uint16_t, 256>, word_bytes> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte << 8U;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc << 1U) ^ ((crc & 0x8000U) != 0 ? fed::crc_polynomial : 0);
      table[byte] = crc;
    }
  }
  return tables;
}();

bool bit(std::uint32_t mask, std::uint32_t index) { return (mask >> index & 1U) != 0; }

}  // namespace

Buffer::Buffer(Bytes received, const UnpackConfig& config) : config_(config), verdict_(read(received)) {
  if (verdict_ == Reason::ok) verdict_ = find_channels();
  if (verdict_ == Reason::ok) verdict_ = check_frame();
  if (verdict_ == Reason::ok && config_.makes_full_checks()) verdict_ = check_fully();
}

Reason Buffer::read(Bytes received) {
  if (received.empty()) return Reason::empty;
  if (received.size() % word_bytes != 0) return Reason::size_not_multiple_of_8;
  if (received.size() < fed::frame_bytes) return Reason::too_short;

  normal_.assign(received.begin(), received.end());
  const std::size_t words = received.size() / word_bytes;
  tracker_header_ = word_at(received, 1);
  if (tracker::Format::of(tracker_header_) != tracker::old_format) flip_ = 3;
  if (tracker::Format::of(tracker_header_) == tracker::new_format) {
    exchange_halves(normal_, 1, words - 1);
  } else if (tracker::Format::of(tracker_header_) != tracker::old_format) {
    if (tracker::VmeFormat::of(tracker_header_) != tracker::old_format) return Reason::bad_format;
    exchange_halves(normal_, 0, words);
    tracker_header_ = word(1);
  }

  const auto type = static_cast<fed::HeaderType>(tracker::HeaderType::of(tracker_header_));
  if (type != fed::HeaderType::full_debug && type != fed::HeaderType::apv_error) return Reason::bad_header_type;
  if (mode() == Mode::spy) return Reason::spy_mode;
  const std::size_t fe_header_bytes =
      std::size_t{units_per_fed} * (has_full_debug_header() ? fed::full_debug::unit_bytes : fed::apv_error::unit_bytes);
  if (received.size() < fed::frame_bytes + fe_header_bytes) return Reason::shorter_than_headers;
  const std::size_t payload_bytes = received.size() - fed::frame_bytes - fe_header_bytes;
  if (payload_bytes > fed::max_payload_bytes) return Reason::payload_over_64k;

  const Bytes payload = Bytes(normal_).subspan(fed::fe_header_offset + fe_header_bytes, payload_bytes);
  stream_.assign(payload.begin(), payload.end());
  for (auto start = stream_.begin(); start != stream_.end(); start += word_bytes)
    std::reverse(start, start + word_bytes);
  return Reason::ok;
}

Reason Buffer::find_channels() {
  std::size_t position = 0;
  for (std::uint32_t unit = 0; unit < units_per_fed; ++unit) {
    if (!is_present(unit) || !is_enabled(unit)) continue;
    for (std::uint32_t place = 0; place < channels_per_unit; ++place) {
      if (position + 2 > stream_.size()) return Reason::channel_begins_past_end;
      const std::size_t length = stream_[position] + (256U * stream_[position + 1]);
      if (length < minimum_length(mode())) return Reason::channel_too_short;
      if (position + length > stream_.size()) return Reason::channel_ends_past_end;
      channels_[(unit * channels_per_unit) + place] = Bytes(stream_).subspan(position, length);
      position += length;
    }
    position = round_up<std::size_t>(position, word_bytes);
  }
  end_of_units_ = position;
  return Reason::ok;
}

Reason Buffer::check_frame() const {
  const std::size_t words = normal_.size() / word_bytes;
  const std::uint64_t header = word(0);
  const std::uint64_t trailer = word(words - 1);
  if (mode() == Mode::invalid) return Reason::bad_readout_mode;
  if (tracker::OverflowMask::of(tracker_header_) != 0) return Reason::fe_overflow;
  if (fed::trailer::LinkError::of(trailer) != 0) return Reason::slink_error;
  if (!is_strip_fed(fed::daq_header::SourceId::of(header))) return Reason::bad_source_id;
  if (fed::trailer::WrongFed::of(trailer) != 0) return Reason::wrong_fed_flag;
  if (fed::daq_header::Marker::of(header) != fed::daq_header::marker) return Reason::bad_marker;
  if (fed::trailer::Marker::of(trailer) != fed::trailer::marker) return Reason::bad_marker;
  if (fed::trailer::Words::of(trailer) != words) return Reason::bad_length;
  if (!config_.checks_crc()) return Reason::ok;
  if (fed::trailer::LinkCrcError::of(trailer) != 0) return Reason::slink_crc_flag;
  return fed::trailer::Crc::of(trailer) == crc() ? Reason::ok : Reason::bad_crc;
}

std::uint16_t Buffer::crc() const {
  const std::size_t words = normal_.size() / word_bytes;
  std::uint16_t crc = fed::crc_start;
  for (std::size_t index = 0; index < words; ++index) {
    std::uint64_t value = index + 1 == words ? word(index) & ~fed::trailer::Crc::mask : word(index);
    value ^= std::uint64_t{crc} << 48U;
    crc = 0;
    for (std::uint32_t byte = 0; byte < word_bytes; ++byte) crc ^= crc_tables[byte][value >> (8 * byte) & 0xFFU];
  }
  return crc;
}

Reason Buffer::check_fully() const {
  if (end_of_units_ != stream_.size()) return Reason::payload_length_mismatch;
  if (!packet_codes_match()) return Reason::packet_code_mismatch;
  for (std::uint32_t unit = 0; unit < units_per_fed && has_full_debug_header(); ++unit) {
    if (!is_present(unit) || has_address_error(unit)) continue;
    std::size_t length = 0;
    for (std::uint32_t place = 0; place < channels_per_unit; ++place) {
      length += channels_[(unit * channels_per_unit) + place].size();
    }
    if (length != stated_length(unit)) return Reason::fe_length_mismatch;
  }
  return Reason::ok;
}

std::uint8_t Buffer::expected_packet_code() const {
  if (mode() == Mode::scope) return fed::packet_code::scope;
  if (mode() == Mode::processed_raw) return fed::packet_code::processed_raw;
  if (!config_.legacy) return mode() == Mode::virgin_raw || mode() == Mode::zs ? first_packet_code() : 0;
  if (mode() == Mode::virgin_raw || mode() == Mode::lite10) return fed::packet_code::virgin16;
  if (mode() == Mode::lite8_topbot_cm) return fed::packet_code::processed_raw;
  return mode() == Mode::zs || mode() == Mode::zs_fake ? fed::packet_code::zs8 : 0;
}

bool Buffer::packet_codes_match() const {
  const std::uint8_t expected = expected_packet_code();
  if (expected == 0) return true;

  std::uint32_t left_out_in_a_row = 0;
  for (std::uint32_t unit = 0; unit < units_per_fed; ++unit) {
    if (!is_present(unit) || has_address_error(unit)) {
      ++left_out_in_a_row;
      continue;
    }
    // CMSSW steps one channel too far for each unit that it leaves out.
    for (std::uint32_t place = left_out_in_a_row; place < channels_per_unit && is_enabled(unit); ++place) {
      const std::uint32_t channel = (unit * channels_per_unit) + place;
      if (status_bits(channel) == Reason::ok && packet_code_of(channels_[channel]) != expected) return false;
    }
    left_out_in_a_row = 0;
  }
  return true;
}

Reason Buffer::channel_status(std::uint32_t channel) const {
  const std::uint32_t unit = channel / channels_per_unit;
  if (!is_present(unit)) return Reason::fe_absent;
  if (!is_enabled(unit)) return Reason::fe_disabled;
  if (config_.apve_check && has_address_error(unit)) return Reason::fe_address_error;
  return status_bits(channel);
}

Reason Buffer::status_bits(std::uint32_t channel) const {
  if (mode() == Mode::scope) return Reason::ok;
  const Bytes header = unit_header(channel / channels_per_unit);
  const std::uint32_t width = has_full_debug_header() ? fed::full_debug::status_bits : fed::apv_error::status_bits;
  const std::uint32_t lowest = width * (channels_per_unit - 1 - (channel % channels_per_unit));
  const std::uint32_t status = (header[lowest / 8] + (256U * header[(lowest + width - 1) / 8])) >> (lowest % 8);

  const auto lacks = [&](std::uint32_t bits) { return (status & bits) != bits; };
  if (!has_full_debug_header()) return lacks(fed::apv_error::good) ? Reason::apv_flag : Reason::ok;
  if (lacks(fed::full_debug::locked)) return Reason::unlocked;
  if (lacks(fed::full_debug::in_sync)) return Reason::out_of_sync;
  if (lacks(fed::full_debug::no_apv_errors)) return Reason::apv_error;
  if (lacks(fed::full_debug::right_addresses)) return Reason::apv_address_error;
  return Reason::ok;
}

std::uint64_t Buffer::word(std::size_t index) const { return word_at(normal_, index); }

bool Buffer::has_full_debug_header() const {
  return static_cast<fed::HeaderType>(tracker::HeaderType::of(tracker_header_)) == fed::HeaderType::full_debug;
}

Bytes Buffer::unit_header(std::uint32_t unit) const {
  const std::size_t size = has_full_debug_header() ? fed::full_debug::unit_bytes : fed::apv_error::unit_bytes;
  return Bytes(normal_).subspan(fed::fe_header_offset + (unit * size), size);
}

std::uint32_t Buffer::stated_length(std::uint32_t unit) const {
  const Bytes length = unit_header(unit).subspan(fed::full_debug::length_offset);
  return length[0] + (256U * length[1]);
}

bool Buffer::is_present(std::uint32_t unit) const {
  return has_full_debug_header() ? stated_length(unit) != 0 : !bit(tracker::MissingMask::of(tracker_header_), unit);
}

bool Buffer::is_enabled(std::uint32_t unit) const { return bit(tracker::EnableMask::of(tracker_header_), unit); }

bool Buffer::has_address_error(std::uint32_t unit) const {
  return !bit(tracker::AddressGoodMask::of(tracker_header_), unit) &&
         tracker::EmulatorAddress::of(tracker_header_) != 0 && mode() != Mode::scope;
}

}  // namespace stripunpack::reference
