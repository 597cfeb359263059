#include "plugins/unpack/fault_tally.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace stripunpack {

FaultTally::FaultTally(Place place, Stream stream)
    : stream_(std::move(stream)), examples_(make_host_unique<std::uint64_t[]>(reason_count, stream_)) {
  std::ranges::fill(span_of(examples_), 0);
  if (place == Place::host) return;
  device_counts_ = make_device_unique<unsigned long long[]>(std::size_t{TallyView::rows} * TallyView::pitch, stream_);
  zero(span_of(device_counts_), stream_);
}

void FaultTally::add(const StatusView& status_on_host) {
  const auto count = [&](const Column<Reason>& reasons, std::uint32_t inputs_each) {
    static_assert(fed_count % sizeof(std::uint64_t) == 0 && Reason::ok == Reason{});
    for (std::uint32_t first = 0; first < reasons.size(); first += sizeof(std::uint64_t)) {
      std::uint64_t any_fault = 0;
      std::memcpy(&any_fault, &reasons[first], sizeof any_fault);
      for (std::uint32_t i = first; any_fault != 0; ++i, any_fault >>= 8U) {
        const auto reason = static_cast<std::uint32_t>(reasons[i]);
        if (reasons[i] == Reason::ok || host_counts_[reason]++ != 0) continue;
        examples_[reason] = TallyView::example(i * inputs_each / input_count, i * inputs_each % input_count);
      }
    }
  };
  count(status_on_host.feds, channels_per_fed);
  count(status_on_host.channels, 1);
}

std::uint64_t FaultTally::example_of(std::uint32_t reason) const {
  return std::atomic_ref(examples_[reason]).load(std::memory_order_relaxed);
}

TallyView FaultTally::device_view() const {
  TallyView view{device_counts_.get(), examples_.get(), 0};
  for (std::uint32_t reason = 0; reason < reason_count; ++reason) {
    if (example_of(reason) != 0) view.seen |= std::uint64_t{1} << reason;
  }
  return view;
}

std::vector<FaultExample> FaultTally::take_new_examples() {
  std::vector<FaultExample> examples;
  for (std::uint32_t reason = 0; reason < reason_count; ++reason) {
    const std::uint64_t word = example_of(reason);
    if (word == 0 || std::exchange(taken_[reason], true)) continue;
    examples.push_back(
        {static_cast<Reason>(reason), static_cast<std::uint16_t>((word >> 32U) - 1), static_cast<std::uint32_t>(word)});
  }
  return examples;
}

FaultCounts FaultTally::totals() const {
  FaultCounts totals = host_counts_;
  if (!device_counts_) return totals;
  const Pitched shape{reason_count, TallyView::rows, TallyView::pitch};
  const auto counts = make_host_unique<unsigned long long[]>(shape.host_elements(), stream_);
  download(span_of(counts), span_of(device_counts_), shape, stream_);
  stream_.synchronize();
  for (std::size_t i = 0; i < shape.host_elements(); ++i) totals[i % reason_count] += counts[i];
  return totals;
}

}  // namespace stripunpack
