#include "plugins/monitor/count.hpp"

#include <array>

namespace stripunpack::monitor {
namespace {

struct HostSink {
  CountersView counters;
  Count event_number;
  Count* totals;

  static void add(auto& counter, std::uint32_t amount) { counter += amount; }
  static void raise(Count& counter, Count value) { counter = std::max(counter, value); }
  void fill(std::uint32_t layer, std::uint32_t bin) { ++counters.histogram(layer, bin); }
  void add_to_event(PerEvent::Index quantity, std::uint32_t amount) const { totals[quantity] += amount; }
};

void count_feds(const MonitoredViews& seen, std::uint32_t event, HostSink& sink) {
  std::array<Stamp, fed_count> stamps{};
  Stamp some{{Stamp::none, Stamp::none}};
  bool do_all_agree = true;
  for (std::uint32_t fed_index = 0; fed_index < fed_count; ++fed_index) {
    count_fed(seen, event, fed_index, sink);
    const Stamp stamp = stamps[fed_index] = stamp_of(seen, event, fed_index);
    if (differ(stamp, some)) do_all_agree = false;
    if (stamp.of[Stamp::trigger] != Stamp::none) some = stamp;
  }
  for (std::uint32_t fed_index = 0; fed_index < fed_count && !do_all_agree; ++fed_index)
    count_mismatches(stamps.data(), fed_index, sink);
}

}  // namespace

void count_on_host(const MonitoredViews& seen, std::span<const Count> event_numbers, const CountersView& counters,
                   Count* totals) {
  for (std::uint32_t event = 0; event < event_numbers.size(); ++event, totals += PerEvent::size) {
    HostSink sink{counters, event_numbers[event], totals};
    count_feds(seen, event, sink);
    for (std::uint32_t row = 0; row < counters.shape.rows; ++row) count_channel(seen, event, row, sink);
    for (std::uint32_t module = 0; module < seen.clusters.shape.modules; ++module) {
      count_module(seen, event, module, sink);
      const Range clusters = seen.clusters.of_module(event, module);
      for (std::uint32_t i = clusters.begin; i < clusters.end; ++i) count_cluster(seen, module, i, sink);
    }
  }
}

}  // namespace stripunpack::monitor
