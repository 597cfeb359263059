#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "dataformats/channel_locs.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/medians.hpp"
#include "dataformats/raw_event.hpp"
#include "dataformats/restored_apvs.hpp"
#include "dataformats/signal_to_noise.hpp"
#include "dataformats/status.hpp"
#include "plugins/monitor/counters.hpp"
#include "plugins/unpack/rules/fed_buffer.hpp"
#include "plugins/unpack/rules/values.hpp"

// What each FED, channel and cluster adds to the counters, on all back ends. A *sink* does the adding, for one event:
//
//     counters, event_number       where to count, and when
//     add(counter, amount)         raise(counter, value), which keeps the maximum
//     fill(layer, bin)             add_to_event(quantity, amount)

namespace stripunpack::monitor {

/// The products of a batch, all on the host or all on the device. Products that were not made have empty columns.
struct MonitoredViews {
  RawEventView raw;
  StatusView status;
  MediansView medians;
  Column<std::uint8_t> restored_apvs;
  Column<ChannelPlace> places;
  ClustersView clusters;
  const StripNoise* strips;  ///< this and `weights` are set only with clusters
  const float* weights;
};

/// An APV with more digis than this in one event has a shot.
inline constexpr std::uint32_t most_digis_without_shot = 64;

/// What a channel has delivered in one event.
struct ChannelDigiCounts {
  ChannelKind kind;
  std::uint32_t digis;
  std::uint32_t shots = 0;
};

/// Calls `visit(strips)` for each group of a zero-suppressed channel, while that returns true. It reads no values.
template <class Visit>
STRIPUNPACK_HD void for_each_group(const std::uint8_t* bytes, ChannelPlace place, Visit visit) {
  for (std::uint32_t position = place.position(), done = 0; done < place.digis();) {
    const std::uint32_t first = bytes[position ^ place.flip()];
    const std::uint32_t count = std::min(group_size(bytes[(position + 1) ^ place.flip()]), place.digis() - done);
    if (!visit(Range{first, first + count})) return;
    done += count;
    position += fed::group_header_bytes + divide_up(count * fed::bits_of(place.packing()), 8U);
  }
}

STRIPUNPACK_HD std::uint32_t digis_in_first_apv(const std::uint8_t* bytes, ChannelPlace place) {
  std::uint32_t digis = 0;
  for_each_group(bytes, place, [&](Range strips) {
    if (strips.begin < strips_per_apv) digis += std::min(strips.size(), strips_per_apv - strips.begin);
    return strips.end < strips_per_apv;
  });
  return digis;
}

STRIPUNPACK_HD ChannelDigiCounts digi_counts_of(const MonitoredViews& seen, ChannelPlace place) {
  ChannelDigiCounts counts{place.kind(), place.digis()};
  if (counts.kind != ChannelKind::zero_suppressed || counts.digis <= most_digis_without_shot) return counts;
  const std::uint32_t first = digis_in_first_apv(seen.raw.bytes.data(), place);
  if (first > most_digis_without_shot) ++counts.shots;
  if (counts.digis - first > most_digis_without_shot) ++counts.shots;
  return counts;
}

template <class Sink>
STRIPUNPACK_HD void count_fault(FaultCounter& counter, Sink& sink) {
  sink.add(counter.count, 1);
  sink.raise(counter.inverted_first, ~sink.event_number);
  sink.raise(counter.last, sink.event_number);
}

template <class Sink>
STRIPUNPACK_HD void count_fed(const MonitoredViews& seen, std::uint32_t event, std::uint32_t fed_index, Sink& sink) {
  if (const Reason reason = seen.status.of_fed(event, first_fed_id + fed_index); reason != Reason::ok) {
    count_fault(sink.counters.fed_fault(fed_index, reason), sink);
    if (is_drop(reason)) sink.add_to_event(PerEvent::fed_faults, 1);
  }
  const Fragment fragment = seen.raw.fragment(event, first_fed_id + fed_index);
  if (!fragment.is_present()) return;
  FedCounter& fed = sink.counters.feds[fed_index];
  sink.add(fed.events, 1);
  sink.add(fed.bytes, fragment.size);
  sink.raise(fed.largest, fragment.size);
  sink.add(sink.counters.fed_sizes[fed_size_axis().bin_of(fragment.size)], 1);
  sink.add_to_event(PerEvent::bytes, fragment.size);
}

STRIPUNPACK_HD Stamp stamp_of(const MonitoredViews& seen, std::uint32_t event, std::uint32_t fed_index) {
  const Fragment fragment = seen.raw.fragment(event, first_fed_id + fed_index);
  FedBuffer buffer(seen.raw.bytes.data() + fragment.offset, fragment.size);
  if (!fragment.is_present() || !seen.status.cabling.fed_is_cabled[fed_index] ||
      is_drop(seen.status.of_fed(event, first_fed_id + fed_index)) || buffer.open() != Reason::ok)
    return {{Stamp::none, Stamp::none}};
  return {{fed::daq_header::Trigger::of(buffer.daq_header()), fed::daq_header::Crossing::of(buffer.daq_header())}};
}

STRIPUNPACK_HD bool differ(Stamp one, Stamp other) {
  return one.of[Stamp::trigger] != Stamp::none && other.of[Stamp::trigger] != Stamp::none &&
         (one.of[Stamp::trigger] != other.of[Stamp::trigger] || one.of[Stamp::crossing] != other.of[Stamp::crossing]);
}

/// A FED is out of step unless more than half of the event's FEDs have its value. `stamps` are those of all FEDs. It is
/// slow, and only needed if some of them `differ`.
template <class Sink>
STRIPUNPACK_HD void count_mismatches(const Stamp* stamps, std::uint32_t fed_index, Sink& sink) {
  for (std::uint32_t field = 0; field < Stamp::size; ++field) {
    const std::uint32_t own = stamps[fed_index].of[field];
    if (own == Stamp::none) return;
    int lead = 0;
    for (std::uint32_t other = 0; other < fed_count; ++other) {
      if (stamps[other].of[field] != Stamp::none) lead += stamps[other].of[field] == own ? 1 : -1;
    }
    if (lead <= 0) count_fault(sink.counters.mismatch(fed_index, field), sink);
  }
}

template <class Sink>
STRIPUNPACK_HD void count_strips(const MonitoredViews& seen, ChannelPlace place, std::uint32_t row, Sink& sink) {
  for_each_group(seen.raw.bytes.data(), place, [&](Range strips) {
    for (std::uint32_t strip = strips.begin; strip < strips.end; ++strip)
      sink.add(sink.counters.strips[(row * strips_per_channel) + strip], 1);
    return true;
  });
}

template <class Sink>
STRIPUNPACK_HD void count_medians(MedianPair pair, std::uint32_t row, std::uint32_t layer, Sink& sink) {
  sink.add(sink.counters.channel(row, PerChannel::medians), apvs_per_channel);
  sink.add(sink.counters.channel(row, PerChannel::median_sum), pair.apv0 + pair.apv1);
  sink.fill(layer, median_axis().bin_of(pair.apv0));
  sink.fill(layer, median_axis().bin_of(pair.apv1));
}

template <class Sink>
STRIPUNPACK_HD void count_channel(const MonitoredViews& seen, std::uint32_t event, std::uint32_t row, Sink& sink) {
  const CablingView& cabling = seen.status.cabling;
  const std::uint32_t input = cabling.input[row];
  const std::uint32_t fed_id = fed_of_input(input);
  const Reason reason = seen.status.of_input(event, input);
  if (reason != Reason::ok) count_fault(sink.counters.channel_fault(row, reason), sink);
  if (is_drop(reason)) sink.add_to_event(PerEvent::channel_faults, 1);
  if (is_drop(reason) || is_drop(seen.status.of_fed(event, fed_id)) || !seen.raw.fragment(event, fed_id).is_present()) {
    sink.add(sink.counters.channel(row, PerChannel::missed), 1);
    return;
  }

  if (!seen.medians.apv0.empty()) {
    const MedianPair pair = seen.medians.of_input(event, input);
    if (pair.apv0 != MedianPair::none) count_medians(pair, row, layer_of(cabling.detid[row]), sink);
  }
  if (const std::uint32_t apvs = seen.restored_apvs.empty() ? 0 : seen.restored_apvs[(event * input_count) + input];
      apvs != 0)
    sink.add(sink.counters.restored_apvs[row], (apvs & 1U) + (apvs >> 1U));
  const ChannelPlace place = seen.places[(event * cabling.shape.rows) + row];
  const ChannelDigiCounts counts = digi_counts_of(seen, place);
  if (counts.kind != ChannelKind::zero_suppressed) {
    sink.add(sink.counters.channel(row, PerChannel::unsuppressed), 1);
    return;
  }
  sink.add_to_event(PerEvent::live_channels, 1);
  if (counts.digis == 0) return;
  sink.add(sink.counters.channel(row, PerChannel::digis), counts.digis);
  sink.add_to_event(PerEvent::digis, counts.digis);
  if (sink.counters.shape.has_strips) count_strips(seen, place, row, sink);
  if (counts.shots == 0) return;
  sink.add(sink.counters.channel(row, PerChannel::shots), counts.shots);
  sink.add_to_event(PerEvent::shots, counts.shots);
}

template <class Sink>
STRIPUNPACK_HD void count_module(const MonitoredViews& seen, std::uint32_t event, std::uint32_t module, Sink& sink) {
  const std::uint32_t clusters = seen.clusters.of_module(event, module).size();
  if (clusters == 0) return;
  sink.add(sink.counters.clusters[module], clusters);
  sink.add_to_event(PerEvent::clusters, clusters);
}

template <class Sink>
STRIPUNPACK_HD void count_cluster(const MonitoredViews& seen, std::uint32_t module, std::uint32_t cluster, Sink& sink) {
  const CablingView& cabling = seen.status.cabling;
  const Range rows = cabling.rows_of(module);
  const auto [charge, ratio] = signal_of(seen.clusters, cluster, cabling, rows, seen.strips, seen.weights);
  constexpr float beyond_axis = 1e6F;

  const std::uint32_t layer = layer_of(cabling.detid[rows.begin]);
  sink.fill(layer, charge_axis().bin_of(charge));
  sink.fill(layer, width_axis().bin_of(seen.clusters.amplitudes_of(cluster).size()));
  sink.fill(layer, signal_to_noise_axis().bin_of(static_cast<std::uint32_t>(std::fmin(ratio, beyond_axis))));
}

}  // namespace stripunpack::monitor
