#include "plugins/unpack/reference/channel.hpp"

#include <algorithm>
#include <optional>

namespace stripunpack::reference {
namespace {

using fed::Mode;
using fed::Packing;
namespace code = fed::packet_code;

struct Format {
  ChannelKind kind;
  std::size_t header_bytes;
  std::optional<Packing> packing;  ///< none: the channel gives no digis, and no message
  bool has_zero_code = false;
};

Format scope() { return {ChannelKind::scope, fed::raw_header_bytes, Packing::bits16}; }
Format processed() { return {ChannelKind::processed_raw, fed::raw_header_bytes, Packing::bits16}; }
Format lite(Packing packing) { return {ChannelKind::zero_suppressed, fed::lite_header_bytes, packing}; }
Format full(Packing packing) { return {ChannelKind::zero_suppressed, fed::zs_header_bytes, packing}; }

Format virgin(std::uint8_t packet_code) {
  Format format{ChannelKind::virgin_raw, fed::raw_header_bytes, std::nullopt};
  if (packet_code == code::virgin16) format.packing = Packing::bits16;
  if (packet_code == code::virgin10) format.packing = Packing::bits10;
  if (packet_code == code::virgin8_botbot) format.packing = Packing::bits8_botbot;
  if (packet_code == code::virgin8_topbot) format.packing = Packing::bits8_topbot;
  return format;
}

Format suppressed(std::uint8_t packet_code) {
  Format format = full(Packing::bits8);
  if (packet_code == code::zs10) format.packing = Packing::bits10;
  if (packet_code == code::zs8_botbot) format.packing = Packing::bits8_botbot;
  if (packet_code == code::zs8_topbot) format.packing = Packing::bits8_topbot;
  format.has_zero_code = packet_code == 0;
  return format;
}

Format current_format(Mode mode, std::uint8_t own_code, std::uint8_t virgin_code) {
  switch (mode) {
    case Mode::virgin_raw: return virgin(virgin_code);
    case Mode::processed_raw: return processed();
    case Mode::zs: return suppressed(own_code);
    case Mode::zs_fake: return suppressed(0);
    case Mode::premix: return full(Packing::bits16);
    case Mode::lite10:
    case Mode::lite10_cm: return lite(Packing::bits10);
    case Mode::lite8:
    case Mode::lite8_cm: return lite(Packing::bits8);
    case Mode::lite8_topbot:
    case Mode::lite8_topbot_cm: return lite(Packing::bits8_topbot);
    case Mode::lite8_botbot:
    case Mode::lite8_botbot_cm: return lite(Packing::bits8_botbot);
    default: return scope();
  }
}

/// The lowest bit of the mode marked fake data then.
Format legacy_format(Mode mode, std::uint8_t virgin_code) {
  switch (static_cast<unsigned>(mode)) {
    case 0x2:
    case 0x3: return virgin(virgin_code);
    case 0x6:
    case 0x7: return processed();
    case 0xA:
    case 0xB: return full(Packing::bits8);
    case 0xC: return lite(Packing::bits8);
    case 0xD: return lite(Packing::bits8_botbot);
    default: return scope();
  }
}

Format format_of(const Buffer& buffer, Bytes channel, const UnpackConfig& config) {
  const std::uint8_t own_code = packet_code_of(channel);
  const bool by_own_code = config.reader == ReaderKind::cluster;
  if (config.legacy) return legacy_format(buffer.mode(), by_own_code ? own_code : code::virgin16);
  return current_format(buffer.mode(), own_code, by_own_code ? own_code : buffer.first_packet_code());
}

std::uint16_t value_at(Bytes values, std::size_t index, Packing packing) {
  switch (packing) {
    case Packing::bits8: return values[index];
    case Packing::bits8_topbot: return values[index] * 2;
    case Packing::bits8_botbot: return values[index] * 4;
    case Packing::bits16: return (values[2 * index] + (256U * values[(2 * index) + 1])) & fed::adc_mask;
    default: break;
  }
  const std::size_t first_bit = 10 * index;
  const std::uint32_t both = (256U * values[first_bit / 8]) + values[(first_bit / 8) + 1];
  return (both >> (6 - (first_bit % 8))) & fed::adc_mask;
}

Reason read_samples(Bytes channel, ChannelKind kind, Packing packing, std::vector<Digi>& digis) {
  if (packing == Packing::bits16 && channel.size() % 2 == 0) return Reason::bad_raw_channel_length;
  if (packing == Packing::bits10 && channel.size() >= fed::channel_length_limit) return Reason::bad_raw_channel_length;
  const Bytes values = channel.subspan(fed::raw_header_bytes);
  const std::size_t count = values.size() * 8 / fed::bits_of(packing);
  if (kind != ChannelKind::scope && count != 0 && count != strips_per_channel) return Reason::raw_sample_count;
  for (std::uint32_t strip = 0; strip < count; ++strip) {
    const std::size_t index = kind == ChannelKind::virgin_raw ? fed::readout_position(strip) : strip;
    digis.push_back({static_cast<std::uint16_t>(strip), value_at(values, index, packing)});
  }
  return Reason::ok;
}

/// On a fault, `digis` has the groups before it. `rest` loses the groups that are read.
Reason read_groups(Bytes& rest, Packing packing, std::vector<Digi>& digis) {
  const std::size_t bits = fed::bits_of(packing);
  std::size_t first_free_strip = 0;
  bool ended_inside_a_byte = false;
  while (rest.size() > fed::group_header_bytes || (rest.size() == fed::group_header_bytes && ended_inside_a_byte)) {
    const std::size_t first = rest[0];
    const std::size_t count = rest[1] == 0 ? 256 : rest[1];
    if (first < first_free_strip) return Reason::unordered;
    rest = rest.subspan(fed::group_header_bytes);

    const std::size_t complete = std::min(count, rest.size() * 8 / bits);
    if (packing == Packing::bits10 && rest.size() < 2) return Reason::overrun;
    if (packing == Packing::bits16 && rest.size() % 2 == 1 && complete < count) return Reason::overrun;
    if (first + complete > strips_per_channel) return Reason::overrun;
    for (std::size_t i = 0; i < complete; ++i) {
      digis.push_back({static_cast<std::uint16_t>(first + i), value_at(rest, i, packing)});
    }
    first_free_strip = first + count;
    ended_inside_a_byte = count * bits % 8 != 0;
    rest = rest.subspan(std::min(rest.size(), divide_up<std::size_t>(count * bits, 8)));
  }
  return Reason::ok;
}

MedianPair medians_of(Bytes channel, Mode mode, bool legacy) {
  const std::uint8_t own = packet_code_of(channel);
  const bool is_named = own == code::zs8 || own == code::zs10 || own == code::zs8_botbot || own == code::zs8_topbot;
  const bool is_zs = mode == Mode::zs || (legacy && mode == Mode::zs_fake);
  if (!is_named || !is_zs) return {};
  const Bytes medians = channel.subspan(fed::medians_offset);
  return {value_at(medians, 0, Packing::bits16), value_at(medians, 1, Packing::bits16)};
}

Reason decode(Bytes channel, const Format& format, Channel& result) {
  result.used = channel.subspan(std::min(channel.size(), format.header_bytes));
  if (!format.packing) return Reason::ok;
  if (format.kind != ChannelKind::zero_suppressed)
    return read_samples(channel, format.kind, *format.packing, result.digis);
  if (channel.size() >= fed::channel_length_limit) return Reason::bad_channel_length;
  Bytes rest = result.used;
  const Reason reason = read_groups(rest, *format.packing, result.digis);
  result.used = result.used.first(result.used.size() - rest.size());
  return reason == Reason::ok && format.has_zero_code ? Reason::zero_packet_code : reason;
}

}  // namespace

bool is_unknown_legacy_mode(Mode mode) { return legacy_format(mode, 0).kind == ChannelKind::scope; }

void read_channel(const Buffer& buffer, std::uint32_t channel, const UnpackConfig& config, Channel& result) {
  result.digis.clear();
  result.medians = {};
  result.reason = buffer.channel_status(channel);
  if (result.reason != Reason::ok) return;

  const Bytes bytes = buffer.channel_bytes(channel);
  const Format format = format_of(buffer, bytes, config);
  result.kind = format.kind;
  result.packing = format.packing.value_or(Packing::bits8);
  result.reason = decode(bytes, format, result);
  const bool keeps_start = result.reason == Reason::unordered && config.reader == ReaderKind::cluster;
  if (is_drop(result.reason) && !keeps_start) result.digis.clear();
  if (!is_drop(result.reason)) result.medians = medians_of(bytes, buffer.mode(), config.legacy);
}

}  // namespace stripunpack::reference
