#include "plugins/suppress/suppressor.hpp"

#include <algorithm>

#include "plugins/suppress/cpu/suppress_channel.hpp"
#include "plugins/suppress/cuda/suppression.hpp"
#include "plugins/suppress/reference/suppress_channel.hpp"

namespace stripunpack {

namespace {

template <auto SuppressChannel>
Digis suppress_on_host(Digis& digis, const Conditions& conditions, const SuppressConfig& config,
                       Alarm& /*no_pedestals*/, const Stream& stream) {
  const DigisView from = digis.host();
  HostBlock<DigisView> block(from.shape, stream);
  DigisView to = block.view();
  std::ranges::fill(to.kind, ChannelKind::zero_suppressed);
  std::ranges::fill(to.packing, fed::Packing::bits8);
  std::uint32_t next = 0;
  for (std::uint32_t index = 0; index < from.kind.size(); ++index) {
    to.offsets[index] = next;
    if (from.kind[index] == ChannelKind::zero_suppressed) continue;
    const std::uint32_t row = index % from.shape.rows;
    const KeptStrips kept =
        SuppressChannel({row, from.kind[index], &from.adc[from.offsets[index]]}, conditions, config);
    for (std::uint32_t i = 0; i < kept.count; ++i, ++next) {
      to.strip[next] = from.cabling.first_strip(row) + kept.strip[i];
      to.adc[next] = kept.adc[i];
    }
  }
  to.offsets[from.kind.size()] = next;
  block.shrink({from.shape.events, from.shape.rows, next});
  return {std::move(block), conditions.cabling()};
}

}  // namespace

Digis Suppressor::operator()(Digis& digis, const Conditions& conditions) {
  static constexpr ByBackend<decltype(&gpu::suppress)> suppress{{suppress_on_host<reference::suppress_channel>,
                                                                 suppress_on_host<cpu::suppress_channel>,
                                                                 with_cuda ? gpu::suppress : nullptr}};
  conditions.require_cabling(digis.cabling());
  return suppress.of(backend_)(digis, conditions, config_, no_pedestals_, stream_);
}

}  // namespace stripunpack
