#include "plugins/suppress/suppressor.hpp"

#include <algorithm>

#include "plugins/suppress/cpu/suppress_channel.hpp"
#include "plugins/suppress/cuda/suppression.hpp"
#include "plugins/suppress/reference/suppress_channel.hpp"

namespace stripunpack {
namespace {

/// What a back end on the host does to each kind of channel.
struct ChannelFunctions {
  decltype(&cpu::suppress_channel) suppress_channel;
  decltype(&cpu::suppress_hybrid) suppress_hybrid;
  decltype(&cpu::emulate_hybrid) emulate_hybrid;

  /// `index` counts the rows of all events.
  KeptStrips apply(const DigisView& from, std::uint32_t index, const Conditions& conditions,
                   const SuppressConfig& config) const {
    const std::uint32_t row = index % from.shape.rows;
    const Range digis = from.of_row(index / from.shape.rows, row);
    const RawChannel raw{row, from.kind[index], from.adc.data() + digis.begin};
    if (config.emulate_hybrid) return emulate_hybrid(raw, conditions, config);
    if (raw.kind != ChannelKind::zero_suppressed) return suppress_channel(raw, conditions, config);
    return suppress_hybrid({row, {from.strip.data() + digis.begin, digis.size()}, raw.values}, conditions, config);
  }
};

constexpr ChannelFunctions on_reference{reference::suppress_channel, reference::suppress_hybrid,
                                        reference::emulate_hybrid};
constexpr ChannelFunctions on_cpu{cpu::suppress_channel, cpu::suppress_hybrid, cpu::emulate_hybrid};

bool is_taken(ChannelKind kind, Reason reason, const SuppressConfig& config) {
  if (config.emulate_hybrid) return kind == ChannelKind::virgin_raw;
  return kind != ChannelKind::zero_suppressed || (config.hybrid && reason != Reason::unordered);
}

template <const ChannelFunctions& Functions>
Suppressed suppress_on_host(Digis& digis, Status* status, const Conditions& conditions, const SuppressConfig& config,
                            Alarm& /*no_pedestals*/, const Stream& stream) {
  const DigisView from = digis.host();
  const Column<Reason> reasons = status == nullptr ? Column<Reason>{} : status->host().channels;
  HostBlock<DigisView> block(suppressed_shape(from.shape, config), stream);
  HostBlock<RestoredApvsView> restored({restores(config) ? from.shape.events : 0}, stream);
  DigisView to = block.view();
  Column<std::uint8_t> restored_apvs = restored.view().apvs;
  std::ranges::fill(to.kind, ChannelKind::zero_suppressed);
  std::ranges::fill(to.packing, suppressed_packing(config));
  std::ranges::fill(restored_apvs, 0);
  std::uint32_t next = 0;
  for (std::uint32_t index = 0; index < from.kind.size(); ++index) {
    to.offsets[index] = next;
    const std::uint32_t row = index % from.shape.rows;
    const std::uint32_t input = (index / from.shape.rows * input_count) + from.cabling.input[row];
    if (!is_taken(from.kind[index], reasons.empty() ? Reason::ok : reasons[input], config)) continue;
    const KeptStrips kept = Functions.apply(from, index, conditions, config);
    const std::uint16_t first_strip = from.cabling.first_strip(row);
    std::transform(kept.strip.begin(), kept.strip.begin() + kept.count, to.strip.data() + next,
                   [=](std::uint8_t strip) { return first_strip + strip; });
    std::copy_n(kept.adc.begin(), kept.count, to.adc.data() + next);
    next += kept.count;
    if (kept.restored_apvs != 0) restored_apvs[input] = kept.restored_apvs;
  }
  to.offsets[from.kind.size()] = next;
  block.shrink({from.shape.events, from.shape.rows, next});
  Suppressed result{{std::move(block), conditions.cabling()}};
  if (restores(config)) result.restored.emplace(std::move(restored), conditions.cabling());
  return result;
}

}  // namespace

Suppressed Suppressor::operator()(Digis& digis, const Conditions& conditions, Status* status) {
  static constexpr ByBackend<decltype(&gpu::suppress)> suppress{
      {suppress_on_host<on_reference>, suppress_on_host<on_cpu>, with_cuda ? gpu::suppress : nullptr}};
  conditions.require_cabling(digis.cabling());
  return suppress.of(backend_)(digis, status, conditions, config_, no_pedestals_, stream_);
}

}  // namespace stripunpack
