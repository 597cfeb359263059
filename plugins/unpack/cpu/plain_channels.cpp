#include "plugins/unpack/cpu/plain_channels.hpp"

namespace stripunpack::cpu {
namespace {

/// A condition as a number, to compute with in place of a branch.
std::uint32_t bit(bool condition) { return static_cast<std::uint32_t>(condition); }

}  // namespace

PlainChannels::PlainChannels(const WalkedFed& fed, const UnpackConfig& config) {
  digis_.fill(not_plain);
  const ModeRule& rule = fed.rule;
  if (rule.kind != ChannelKind::zero_suppressed || rule.packing >= fed::Packing::bits10 ||
      rule.code_use == CodeUse::taken_as_zero)
    return;
  Walkers walkers;
  for (std::uint32_t count = start_walkers(fed, config, walkers); count != 0;)
    count = advance(fed.buffer, walkers, count);
}

std::uint32_t PlainChannels::start_walkers(const WalkedFed& fed, const UnpackConfig& config, Walkers& walkers) {
  const FedBuffer buffer = fed.buffer;
  const std::uint32_t units = fed.usable_units(config);
  const std::uint32_t header_bytes = fed.rule.header_bytes;
  const bool has_codes = fed.rule.code_use == CodeUse::own_zs;
  std::uint32_t count = 0;
  for (std::uint32_t unit = 0; unit < units_per_fed; ++unit) {
    if ((units >> unit & 1U) == 0) continue;
    const bool all_are_good = buffer.has_only_good_status(unit);
    for (std::uint32_t place = 0; place < channels_per_unit; ++place) {
      if (!all_are_good && buffer.status_bits(unit, place) != Reason::ok) continue;
      const std::uint32_t channel = (unit * channels_per_unit) + place;
      const auto [position, length] = fed.extents[channel];
      if (has_codes && buffer.byte_at(position + fed::packet_code_offset) != fed::packet_code::zs8) continue;
      walkers[count] = {position + header_bytes, position + length, 0, 0, channel};
      digis_[channel] = bit(length == header_bytes) - 1;
      count += bit(length > header_bytes + fed::group_header_bytes);
    }
  }
  return count;
}

std::uint32_t PlainChannels::advance(const FedBuffer buffer, Walkers& walkers, std::uint32_t count) {
  std::uint32_t going_on = 0;
  for (std::uint32_t i = 0; i < count; ++i) {
    const Walker walker = walkers[i];
    const std::uint32_t first = buffer.byte_at(walker.position);
    const std::uint32_t size = buffer.byte_at(walker.position + 1);
    if (first < walker.next_strip || size == 0 || first + size > strips_per_channel) continue;
    const std::uint32_t position = walker.position + fed::group_header_bytes + size;
    const std::uint32_t digis = walker.digis + size;
    digis_[walker.channel] = digis | (bit(position == walker.end) - 1);
    walkers[going_on] = {position, walker.end, static_cast<std::uint16_t>(first + size),
                         static_cast<std::uint16_t>(digis), walker.channel};
    going_on += bit(position + fed::group_header_bytes < walker.end);
  }
  return going_on;
}

}  // namespace stripunpack::cpu
