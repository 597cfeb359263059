#include "plugins/monitor/monitor.hpp"

namespace stripunpack::monitor {
namespace {

Occurrences occurrences_of(const FaultCounter& counter, std::uint32_t run) {
  return {counter.count, {run, ~counter.inverted_first}, {run, counter.last}};
}

void read_feds(CountersView& counters, std::uint32_t run, MonitorResult& result) {
  for (std::uint32_t index = 0; index < fed_count; ++index) {
    const std::uint16_t fed_id = first_fed_id + index;
    if (const FedCounter& fed = counters.feds[index]; fed.events != 0)
      result.feds[{fed_id}] += {fed.events, fed.bytes, fed.largest};
    for (std::uint32_t i = 0; i < reason_count; ++i) {
      const auto reason = static_cast<Reason>(i);
      if (const FaultCounter& fault = counters.fed_fault(index, reason); fault.count != 0)
        result.fed_faults[{fed_id, std::string(name_of(reason))}] += occurrences_of(fault, run);
    }
    for (std::uint32_t field = 0; field < Stamp::size; ++field) {
      if (const FaultCounter& fault = counters.mismatch(index, field); fault.count != 0)
        result.fed_faults[{fed_id, std::string(mismatch_reasons.at(field))}] += occurrences_of(fault, run);
    }
  }
}

void read_channels(CountersView& counters, const CablingView& cabling, const Occurrences& events,
                   MonitorResult& result) {
  for (std::uint32_t row = 0; row < cabling.shape.rows; ++row) {
    const std::uint16_t fed_id = cabling.fed(row);
    const std::uint8_t channel = cabling.channel(row);
    Sums<PerChannel> sums{events.count};
    for (std::uint32_t i = 0; i < sums.of.size(); ++i) sums.of[i] = counters.channel(row, i);
    const ChannelKey key{fed_id, channel, cabling.detid[row], cabling.pair[row]};
    result.channels[key] += sums;
    if (counters.restored_apvs[row] != 0) result.restored[key] += counters.restored_apvs[row];
    const Count deliveries = sums.events - sums.of[PerChannel::missed] - sums.of[PerChannel::unsuppressed];
    if (counters.shape.has_strips && deliveries != 0) {
      StripCounts strips{deliveries};
      std::copy_n(&counters.strips[row * strips_per_channel], strips_per_channel, strips.digis.begin());
      result.strips[key] += strips;
    }
    for (std::uint32_t i = CountersView::first_channel_reason; i < reason_count; ++i) {
      const auto reason = static_cast<Reason>(i);
      if (const FaultCounter& fault = counters.channel_fault(row, reason); fault.count != 0) {
        result.channel_faults[{fed_id, channel, std::string(name_of(reason))}] +=
            occurrences_of(fault, events.first.first);
      }
    }
  }
}

void read_histogram(const char* quantity, const std::string& layer, Axis axis, const Count* bins,
                    MonitorResult& result) {
  for (std::uint32_t i = 0; i < axis.bins; ++i) {
    if (const Count count = bins[axis.first + i]; count != 0)
      result.histograms[{quantity, layer, i * axis.width}] += count;
  }
}

}  // namespace

void read_out(CountersView counters, const CablingView& cabling, const Occurrences& events, MonitorResult& result) {
  result.events += events;
  result.triggers_compared += events.count;
  read_feds(counters, events.first.first, result);
  read_channels(counters, cabling, events, result);
  for (std::uint32_t module = 0; module < cabling.shape.modules; ++module) {
    if (counters.clusters[module] != 0) result.clusters[{cabling.module_detid(module)}] += counters.clusters[module];
  }
  read_histogram(fed_size_name, "", fed_size_axis(), counters.fed_sizes.data(), result);
  for (std::uint32_t layer = 0; layer < layer_count; ++layer) {
    for (const auto& [quantity, axis] : layer_axes)
      read_histogram(quantity, layer_name(layer), axis, &counters.histogram(layer, 0), result);
  }
}

}  // namespace stripunpack::monitor
