#include "plugins/unpack/cpu/decode.hpp"

#include <algorithm>
#include <array>

namespace stripunpack::cpu {

Unpacked unpack(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
                FaultTally& faults, const Stream& stream) {
  Located located = locate(raw.host(), cabling, config, stream);
  faults.add(located.status.host());
  const ChannelLocsView from = located.locs.host();
  const auto [events, rows] = from.shape;
  const std::uint32_t digis = from.digi_offsets[from.places.size()];
  HostBlock<DigisView> block({events, rows, digis + decode_slack}, stream);
  DigisView to = block.view();
  std::ranges::copy(from.digi_offsets, to.offsets.begin());
  std::ranges::transform(from.places, to.kind.begin(), [](ChannelPlace place) { return place.kind(); });
  std::ranges::transform(from.places, to.packing.begin(), [](ChannelPlace place) { return place.packing(); });

  std::array<std::uint16_t, Tile::max_rows> first_strips{};
  for (std::uint32_t event = 0; event < events; ++event) {
    for (std::uint32_t row = 0; row < rows; row += Tile::max_rows) {
      const std::uint32_t first = (event * rows) + row;
      const std::uint32_t count = std::min(Tile::max_rows, rows - row);
      const std::uint32_t offset = to.offsets[first];
      if (offset == to.offsets[first + count]) continue;
      std::ranges::transform(from.cabling.pair.slice(row, count), first_strips.begin(),
                             [](std::uint8_t pair) { return pair * strips_per_channel; });
      decode_channels(raw.host(), {&from.places[first], count}, first_strips.data(), &to.strip[offset],
                      &to.adc[offset]);
    }
  }
  block.shrink({events, rows, digis});
  return {std::move(located), {std::move(block), cabling}};
}

}  // namespace stripunpack::cpu
