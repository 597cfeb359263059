#pragma once

#include <cstdint>
#include <cstring>

#include "dataformats/fed_layout.hpp"
#include "dataformats/reason.hpp"

// The headers of `rules/` hold each decision once, as small functions that the cpu and cuda back ends both call.

namespace stripunpack {

/// A FED's buffer, read where it lies. Bytes are never reordered; their addresses are.
class FedBuffer {
 public:
  /// `bytes` is aligned to 8.
  STRIPUNPACK_HD FedBuffer(const std::uint8_t* bytes, std::uint32_t size) : bytes_(bytes), size_(size) {}

  /// Makes the checks without which nothing can be read. Those of the headers and the payload need it to have
  /// returned `ok`. Without it, the words are read as in the old S-link format.
  ///
  /// With `takes_any_format`, an unknown format byte counts as that of the old S-link format.
  STRIPUNPACK_HD Reason open(bool takes_any_format = false) {
    namespace tracker = fed::tracker_header;
    if (size_ == 0) return Reason::empty;
    if (size_ % fed::word_bytes != 0) return Reason::size_not_multiple_of_8;
    if (size_ < fed::frame_bytes) return Reason::too_short;
    tracker_ = received_word(1);
    if (tracker::Format::of(tracker_) == tracker::new_format) {
      flip_ = 3;
    } else if (tracker::Format::of(tracker_) != tracker::old_format) {
      is_vme_ = tracker::VmeFormat::of(tracker_) == tracker::old_format;
      if (!is_vme_ && !takes_any_format) return Reason::bad_format;
      if (is_vme_) flip_ = 3, tracker_ = exchange_halves(tracker_);
    }
    if (!has_full_debug_header() && header_type() != fed::HeaderType::apv_error) return Reason::bad_header_type;
    if (mode() == fed::Mode::spy) return Reason::spy_mode;
    payload_offset_ = fed::fe_header_offset + (units_per_fed * unit_header_bytes());
    if (size_ < payload_offset_ + fed::word_bytes) return Reason::shorter_than_headers;
    return payload_bytes() > fed::max_payload_bytes ? Reason::payload_over_64k : Reason::ok;
  }

  STRIPUNPACK_HD std::uint32_t words() const { return size_ / fed::word_bytes; }
  STRIPUNPACK_HD std::uint64_t received_word(std::uint32_t index) const {
#ifdef __CUDA_ARCH__
    return reinterpret_cast<const std::uint64_t*>(bytes_)[index];
#else
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_ + (std::size_t{index} * fed::word_bytes), sizeof word);
    return word;
#endif
  }
  /// For kernels: the received words as two halves each.
  STRIPUNPACK_HD const std::uint32_t* halves() const { return reinterpret_cast<const std::uint32_t*>(bytes_); }
  /// Turns a received word other than the first and the last into its normal form, or back.
  STRIPUNPACK_HD std::uint64_t normal_inner(std::uint64_t word) const {
    return flip_ == 3 ? exchange_halves(word) : word;
  }
  STRIPUNPACK_HD std::uint64_t daq_header() const { return normal_outer(received_word(0)); }
  STRIPUNPACK_HD std::uint64_t trailer() const { return normal_outer(received_word(words() - 1)); }
  STRIPUNPACK_HD std::uint32_t stated_crc() const { return fed::trailer::Crc::of(trailer()); }
  STRIPUNPACK_HD std::uint64_t tracker_header() const { return tracker_; }

  STRIPUNPACK_HD fed::Mode mode() const { return static_cast<fed::Mode>(fed::tracker_header::Mode::of(tracker_)); }
  STRIPUNPACK_HD bool has_full_debug_header() const { return header_type() == fed::HeaderType::full_debug; }

  /// The length that a full-debug header states for a unit. It may be wrong in a buffer that decodes well.
  STRIPUNPACK_HD std::uint32_t stated_length(std::uint32_t unit) const {
    return fe_header_pair((unit * fed::full_debug::unit_bytes) + fed::full_debug::length_offset);
  }
  STRIPUNPACK_HD bool is_present(std::uint32_t unit) const {
    if (has_full_debug_header()) return stated_length(unit) != 0;
    return (fed::tracker_header::MissingMask::of(tracker_) >> unit & 1U) == 0;
  }
  STRIPUNPACK_HD std::uint32_t enabled_units() const { return fed::tracker_header::EnableMask::of(tracker_); }
  STRIPUNPACK_HD std::uint32_t units_with_address_error() const {
    if (fed::tracker_header::EmulatorAddress::of(tracker_) == 0 || mode() == fed::Mode::scope) return 0;
    return fed::tracker_header::AddressGoodMask::of(~tracker_);
  }

  /// Whether all status bits of a unit are set.
  STRIPUNPACK_HD bool has_only_good_status(std::uint32_t unit) const {
    if (has_full_debug_header()) {
      const std::uint32_t first_word = (fed::fe_header_offset + (unit * fed::full_debug::unit_bytes)) / fed::word_bytes;
      return ~normal_inner(received_word(first_word)) == 0 &&
             (~normal_inner(received_word(first_word + 1)) & 0xFFU) == 0;
    }
    const std::uint32_t offset = unit * fed::apv_error::unit_bytes;
    return (fe_header_pair(offset) & fe_header_pair(offset + 1)) == 0xFFFF;
  }

  /// Those of a channel's status bits that are not set.
  STRIPUNPACK_HD std::uint32_t status_faults(std::uint32_t unit, std::uint32_t place) const {
    const std::uint32_t width = has_full_debug_header() ? fed::full_debug::status_bits : fed::apv_error::status_bits;
    const std::uint32_t lowest = width * (channels_per_unit - 1 - place);
    return (~fe_header_pair((unit * unit_header_bytes()) + (lowest / 8)) >> (lowest % 8)) & ((1U << width) - 1);
  }

  /// What the status bits in the FE header say of a channel.
  STRIPUNPACK_HD Reason status_bits(std::uint32_t unit, std::uint32_t place) const {
    namespace debug = fed::full_debug;
    if (mode() == fed::Mode::scope) return Reason::ok;
    const std::uint32_t faults = status_faults(unit, place);
    if (faults == 0) return Reason::ok;
    if (!has_full_debug_header()) return Reason::apv_flag;
    if ((faults & debug::locked) != 0) return Reason::unlocked;
    if ((faults & debug::in_sync) != 0) return Reason::out_of_sync;
    return (faults & debug::no_apv_errors) != 0 ? Reason::apv_error : Reason::apv_address_error;
  }

  // A *position* counts through the payload in stream order, beginning at `payload_begin()`. As that is a multiple of
  // 8, the byte at a position has the offset `position ^ flip()` in the buffer.

  STRIPUNPACK_HD std::uint32_t payload_begin() const { return payload_offset_; }
  STRIPUNPACK_HD std::uint32_t payload_end() const { return size_ - fed::word_bytes; }
  STRIPUNPACK_HD std::uint32_t flip() const { return flip_; }
  STRIPUNPACK_HD std::uint32_t byte_at(std::uint32_t position) const { return bytes_[position ^ flip_]; }
  /// Two bytes, the low one first.
  STRIPUNPACK_HD std::uint32_t pair_at(std::uint32_t position) const {
    return byte_at(position) | (byte_at(position + 1) << 8U);
  }

 private:
  STRIPUNPACK_HD static std::uint64_t exchange_halves(std::uint64_t word) { return (word << 32U) | (word >> 32U); }
  STRIPUNPACK_HD std::uint64_t normal_outer(std::uint64_t word) const { return is_vme_ ? exchange_halves(word) : word; }
  STRIPUNPACK_HD std::uint32_t payload_bytes() const { return payload_end() - payload_begin(); }
  STRIPUNPACK_HD fed::HeaderType header_type() const {
    return static_cast<fed::HeaderType>(fed::tracker_header::HeaderType::of(tracker_));
  }
  STRIPUNPACK_HD std::uint32_t unit_header_bytes() const {
    return has_full_debug_header() ? fed::full_debug::unit_bytes : fed::apv_error::unit_bytes;
  }
  /// The second byte may be the one after the FE header, which every buffer has.
  STRIPUNPACK_HD std::uint32_t fe_header_pair(std::uint32_t offset) const {
    const std::uint32_t first = fed::fe_header_offset + offset;
    const std::uint32_t halves = flip_ ^ 7U;
    return bytes_[first ^ halves] | (static_cast<std::uint32_t>(bytes_[(first + 1) ^ halves]) << 8U);
  }

  const std::uint8_t* bytes_;
  std::uint32_t size_;
  std::uint64_t tracker_ = 0;
  std::uint32_t payload_offset_ = 0;
  std::uint32_t flip_ = 7;
  bool is_vme_ = false;
};

}  // namespace stripunpack
