#include "plugins/monitor/monitor.hpp"

#include <algorithm>

#include "dataformats/event_name.hpp"
#include "plugins/monitor/count.hpp"

namespace stripunpack::monitor {
namespace {

/// The totals of this many events are copied from the GPU together, which makes the cost of the copy negligible.
constexpr std::uint32_t events_per_fetch = 256;
/// The counters of strips have 32 bits.
constexpr Count most_events_of_period = 1U << 31U;

Count number_of(const EventId& id) { return has_numbers(id) ? id.event : id.index; }

}  // namespace

template <class View>
Mirrored<View> Monitor::zeros(const View::Shape& shape) const {
  if (place_ == Place::host) {
    HostBlock<View> block(shape, stream_);
    for (const auto bytes : block.extents()) std::ranges::fill(bytes, std::byte{});
    return Mirrored<View>(std::move(block));
  }
  DeviceBlock<View> block(shape, stream_);
  for (const auto bytes : block.extents()) {
    if (!bytes.empty()) zero(DeviceSpan<std::byte>{bytes.data(), bytes.size()}, stream_);
  }
  return Mirrored<View>(std::move(block));
}

template <class Owner>
auto Monitor::view_of(Owner& owner) const {
  return place_ == Place::host ? owner.host() : owner.device(stream_);
}

MonitoredViews Monitor::observe(const MonitoredProducts& products) const {
  MonitoredViews seen{.raw = view_of(products.raw), .status = view_of(products.status)};
  if (products.medians != nullptr) seen.medians = view_of(*products.medians);
  seen.places = view_of(products.locs).places;
  if (products.restored != nullptr) seen.restored_apvs = view_of(*products.restored).apvs;
  if (products.clusters == nullptr) return seen;

  const Conditions& conditions = *products.conditions;
  conditions.require_cabling(products.status.cabling());
  seen.clusters = view_of(*products.clusters);
  seen.strips = conditions.strips(place_);
  seen.weights = conditions.weights(place_);
  return seen;
}

void Monitor::add(const MonitoredProducts& products, std::span<const EventId> events) {
  if (events.empty()) return;
  const std::uint32_t run = events.front().run;
  std::vector<Count> event_numbers(events.size());
  std::ranges::transform(events, event_numbers.begin(), number_of);
  const MonitoredViews seen = observe(products);
  const std::shared_ptr<const Cabling>& cabling = products.status.cabling();
  if (!period_ || period_->run != run || period_->cabling != cabling || period_->events.count > most_events_of_period) {
    close_period();
    const CablingView::Shape& shape = cabling->host().shape;
    period_ = {run, cabling, zeros<CountersView>({shape.rows, shape.modules, counts_strips_}), {}};
    result_.is_cabled = cabling->host().in_module_order();
    result_.is_clustered = products.clusters != nullptr;
    if (result_.is_cabled && products.conditions != nullptr) result_.conditions.insert(products.conditions->origin());
  }

  Count* totals = reserve_totals(events);
  for (const Count number : event_numbers) period_->events += {1, {run, number}, {run, number}};
  if (place_ == Place::host) {
    count_on_host(seen, event_numbers, period_->counters.host(), totals);
  } else if constexpr (with_cuda) {
    count_on_device(seen, event_numbers, period_->counters.device(stream_), totals, stream_);
  }
}

Count* Monitor::reserve_totals(std::span<const EventId> events) {
  if (open_totals_ && open_totals_->events.size() + events.size() > open_totals_->room) start_fetching_totals();
  if (!open_totals_) {
    const auto room = std::max<std::uint32_t>(events_per_fetch, events.size());
    open_totals_ = {zeros<EventTotalsView>({room}), room, {}};
  }
  Count* totals = view_of(open_totals_->totals).of_event(open_totals_->events.size());
  open_totals_->events.insert(open_totals_->events.end(), events.begin(), events.end());
  return totals;
}

void Monitor::start_fetching_totals() {
  if (!open_totals_) return;
  open_totals_->totals.start_fetch(stream_);
  fetching_totals_.push_back(*std::exchange(open_totals_, std::nullopt));
}

void Monitor::settle() {
  for (PendingTotals& pending : std::exchange(fetching_totals_, {})) {
    pending.totals.continue_fetch(stream_);
    EventTotalsView totals = pending.totals.host();
    for (std::uint32_t event = 0; event < pending.events.size(); ++event) {
      Sums<PerEvent> sums{1};
      std::copy_n(totals.of_event(event), sums.of.size(), sums.of.begin());
      const EventId& id = pending.events[event];
      result_.trend.add({id.run, number_of(id)}, sums);
      if (has_numbers(id)) result_.lumis[{id.run, id.lumi}] += {id.event, id.event, sums};
    }
  }
}

void Monitor::close_period() {
  if (!period_) return;
  start_fetching_totals();
  period_->counters.fetch(stream_);
  settle();
  read_out(period_->counters.host(), period_->cabling->host(), period_->events, result_);
  period_.reset();
}

MonitorResult Monitor::take_result() {
  stream_.select_device();
  close_period();
  return std::exchange(result_, {});
}

}  // namespace stripunpack::monitor
