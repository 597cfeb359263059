#include "plugins/suppress/suppressor.hpp"

#include <algorithm>

#include "plugins/suppress/cpu/suppress_channel.hpp"
#include "plugins/suppress/cuda/suppression.hpp"
#include "plugins/suppress/reference/suppress_channel.hpp"

namespace stripunpack {

Digis Suppressor::operator()(Digis& digis, const Conditions& conditions) {
  conditions.require_cabling(digis.cabling());
  if constexpr (with_cuda) {
    if (backend_ == Backend::cuda)
      return gpu::suppress(digis, {config_, conditions.device(), no_pedestals_.for_kernel()}, stream_);
  }
  return on_host(digis.host(), conditions);
}

Digis Suppressor::on_host(const DigisView& from, const Conditions& conditions) const {
  const auto suppress_channel = backend_ == Backend::reference ? reference::suppress_channel : cpu::suppress_channel;
  HostBlock<DigisView> block(from.shape, stream_);
  DigisView to = block.view();
  std::ranges::fill(to.kind, ChannelKind::zero_suppressed);
  std::ranges::fill(to.packing, fed::Packing::bits8);
  std::uint32_t next = 0;
  for (std::uint32_t index = 0; index < from.kind.size(); ++index) {
    to.offsets[index] = next;
    if (from.kind[index] == ChannelKind::zero_suppressed) continue;
    const std::uint32_t row = index % from.shape.rows;
    const KeptStrips kept =
        suppress_channel({row, from.kind[index], &from.adc[from.offsets[index]]}, conditions, config_);
    for (std::uint32_t i = 0; i < kept.count; ++i, ++next) {
      to.strip[next] = from.cabling.first_strip(row) + kept.strip[i];
      to.adc[next] = kept.adc[i];
    }
  }
  to.offsets[from.kind.size()] = next;
  block.shrink({from.shape.events, from.shape.rows, next});
  return {std::move(block), conditions.cabling()};
}

}  // namespace stripunpack
