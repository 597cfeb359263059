#include "plugins/pack/packing.hpp"
#include "plugins/pack/rules.hpp"
#include "plugins/unpack/cpu/crc.hpp"
#include "support/bytes.hpp"

namespace stripunpack::cpu {
namespace {

using namespace packing;

/// Returns the position after the channel.
std::uint32_t pack_channel(const PayloadWriter writer, std::uint32_t begin, const DigisView digis, Range channel) {
  std::uint32_t end = begin + fed::zs_header_bytes;
  std::uint32_t place = 0;
  Digi before;
  Digi digi = digi_at(digis, channel, channel.begin);
  for (std::uint32_t i = channel.begin; i < channel.end; ++i) {
    const Digi after = digi_at(digis, channel, i + 1);
    const bool goes_on = share_group(digi, after);
    if (digi.adc != 0) {
      end += writer.bytes_of_digi(place);
      writer.put_digi(end, place, before, digi, !goes_on);
    }
    place = goes_on ? place + 1 : 0;
    before = digi;
    digi = after;
  }
  writer.put_channel_header({begin, end});
  return end;
}

/// Returns the size of the new buffer.
std::uint32_t pack_fed(const FedBuffer& input, const DigisView& digis, std::uint32_t event, std::uint32_t fed_id,
                       std::span<std::uint8_t> room) {
  PayloadWriter writer{room.data(), false};
  for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel)
    writer.has_ten_bits = writer.has_ten_bits || needs_ten_bits(digis, event, input_of(fed_id, channel));

  FedSizes sizes{.headers = static_cast<std::uint16_t>(input.payload_begin())};
  for (std::uint32_t unit = 0; unit < units_per_fed; ++unit) {
    if (!has_unit(input, unit)) continue;
    std::uint32_t end = sizes.unit_begin(unit);
    for (std::uint32_t channel = unit * channels_per_unit; channel < (unit + 1) * channels_per_unit; ++channel)
      end = pack_channel(writer, end, digis, digis_of(digis, event, input_of(fed_id, channel)));
    writer.pad_unit(end);
    sizes.units[unit] = end - sizes.unit_begin(unit);
  }

  for (std::uint32_t i = 0; i < sizes.headers / fed::word_bytes; ++i)
    store(room, i * fed::word_bytes, header_word(input, i, fed_id, sizes));
  const std::uint64_t trailer = trailer_word(input, sizes);
  store(room, sizes.total() - fed::word_bytes, trailer);
  const std::uint32_t crc = crc_of(FedBuffer(room.data(), sizes.total()), room.data());
  store(room, sizes.total() - fed::word_bytes, replaced<fed::trailer::Crc>(trailer, crc));
  return sizes.total();
}

}  // namespace

PackedFeds pack(RawEvent& raw, Digis& digis, const Stream& stream) {
  const DigisView from = digis.host();
  HostBlock<PackedFedsView> block(packed_shape(from.shape), stream);
  PackedFedsView to = block.view();
  std::uint32_t end = to.fed_offsets[0] = 0;
  for (std::uint32_t index = 0; index + 1 < to.fed_offsets.size(); to.fed_offsets[++index] = end) {
    const Fragment fragment = raw.host().fragments[index];
    if (!fragment.is_present() || !from.cabling.fed_is_cabled[index % fed_count]) continue;
    if (FedBuffer input(raw.host().buffer(fragment).data(), fragment.size); open(input))
      end += pack_fed(input, from, index / fed_count, first_fed_id + (index % fed_count),
                      std::span(to.bytes).subspan(end));
  }
  block.shrink(to.fitted(&end));
  return {std::move(block), digis.cabling()};
}

}  // namespace stripunpack::cpu
