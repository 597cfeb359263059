#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "dataformats/event_id.hpp"
#include "engine/backend.hpp"
#include "plugins/monitor/result.hpp"
#include "plugins/monitor/rules.hpp"

namespace stripunpack::monitor {

/// The products of one batch, all of one cabling. `conditions` must be set if `clusters` is.
struct MonitoredProducts {
  RawEvent& raw;
  Status& status;
  ChannelLocs& locs;
  Medians* medians = nullptr;
  Clusters* clusters = nullptr;
  const Conditions* conditions = nullptr;
  RestoredApvs* restored = nullptr;
};

/// Counts faults, digis and clusters. It knows nothing of the pipeline; use one for each stream, and add their results.
///
/// On `cuda` the counters stay on the device until the run or the cabling changes. Only then does `add` wait for the
/// stream.
class Monitor {
 public:
  /// `counts_strips` also keeps a count for each strip.
  Monitor(Backend backend, bool counts_strips, Stream stream)
      : place_(place_of(backend)), counts_strips_(counts_strips), stream_(std::move(stream)) {}

  /// The events are of one run. Those without numbers go by their index.
  void add(const MonitoredProducts& products, std::span<const EventId> events);
  /// Adds the event totals that have reached the host to the trend. Call it when the stream has finished.
  void settle();
  /// Waits for the stream, returns all counts so far, and resets them.
  MonitorResult take_result();

 private:
  /// The events of one run under one cabling.
  struct CountingPeriod {
    std::uint32_t run;
    std::shared_ptr<const Cabling> cabling;
    Mirrored<CountersView> counters;
    Occurrences events;
  };
  /// The totals of consecutive events of a period, which are copied to the host together.
  struct PendingTotals {
    Mirrored<EventTotalsView> totals;
    std::uint32_t room;
    std::vector<EventId> events;
  };

  template <class View>
  Mirrored<View> zeros(const View::Shape& shape) const;
  template <class Owner>
  auto view_of(Owner& owner) const;
  MonitoredViews observe(const MonitoredProducts& products) const;
  Count* reserve_totals(std::span<const EventId> events);
  void start_fetching_totals();
  void close_period();

  Place place_;
  bool counts_strips_;
  Stream stream_;
  std::optional<CountingPeriod> period_;
  std::optional<PendingTotals> open_totals_;
  std::vector<PendingTotals> fetching_totals_;
  MonitorResult result_;
};

/// Adds `counters` to the tables of `result`. They must be in host memory, and cover `events`, all of one run.
void read_out(CountersView counters, const CablingView& cabling, const Occurrences& events, MonitorResult& result);

}  // namespace stripunpack::monitor
