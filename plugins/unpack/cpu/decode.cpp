#include "plugins/unpack/cpu/decode.hpp"

#include <algorithm>

namespace stripunpack::cpu {

Unpacked unpack(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
                FaultTally& faults, const Stream& stream) {
  StagedDigis staged(raw.host(), cabling->host().shape.rows, stream);
  Located located = locate(raw.host(), cabling, config, stream, &staged);
  faults.add(located.status.host());
  const ChannelLocsView from = located.locs.host();
  const auto [events, rows] = from.shape;
  const std::uint32_t digis = from.digi_offsets[from.places.size()];
  HostBlock<DigisView> block({events, rows, digis + StagedDigis::slack}, stream);
  DigisView to = block.view();
  std::ranges::copy(from.digi_offsets, to.offsets.begin());
  describe_channels(from.places, to.kind.data(), to.packing.data());

  for (std::uint32_t event = 0; event < events; ++event) {
    const std::uint32_t offset = to.offsets[event * rows];
    decode_channels({raw.host(), from, staged}, event, {0, rows}, from.cabling.pair.data(), to.strip.data() + offset,
                    to.adc.data() + offset);
  }
  block.shrink({events, rows, digis});
  return {std::move(located), {std::move(block), cabling}};
}

}  // namespace stripunpack::cpu
