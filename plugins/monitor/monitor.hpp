#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cuda_utils/backend.hpp"
#include "plugins/monitor/result.hpp"
#include "plugins/monitor/rules.hpp"

namespace stripunpack::monitor {

/// The products of one batch, all of one cabling. It needs `digis` or `locs`, and `conditions` only for `clusters`.
struct Products {
  RawEvent& raw;
  Status& status;
  Digis* digis = nullptr;
  ChannelLocs* locs = nullptr;
  Medians* medians = nullptr;
  Clusters* clusters = nullptr;
  const Conditions* conditions = nullptr;
};

/// Counts what the detector does. It knows nothing of the pipeline; use one for each stream, and add their results.
///
/// On `cuda` the counters stay on the device until the run or the cabling changes. Only then does `add` wait for the
/// stream.
class Monitor {
 public:
  Monitor(Backend backend, Stream stream) : place_(place_of(backend)), stream_(std::move(stream)) {}

  void add(const Products& products, std::uint32_t run, std::span<const Count> event_numbers);
  /// Moves the event totals that have come back into the trend. Call it when the stream has finished.
  void settle();
  /// Waits for the stream, and starts afresh.
  Result take_result();

 private:
  /// The events of one run under one cabling.
  struct Period {
    std::uint32_t run;
    std::shared_ptr<const Cabling> cabling;
    Mirrored<CountersView> counters;
    Occurrences events;
  };
  /// The totals of events of a period, which come back together.
  struct Ledger {
    Mirrored<EventTotalsView> totals;
    std::uint32_t room;
    std::vector<Count> event_numbers;
  };

  template <class View>
  Mirrored<View> zeros(const View::Shape& shape) const;
  template <class Owner>
  auto view_of(Owner& owner) const;
  Observed observe(const Products& products) const;
  Count* enter_in_ledger(std::span<const Count> event_numbers);
  void close_ledger();
  void close_period();

  Place place_;
  Stream stream_;
  std::optional<Period> period_;
  std::optional<Ledger> ledger_;
  std::vector<Ledger> closed_ledgers_;
  Result result_;
};

}  // namespace stripunpack::monitor
