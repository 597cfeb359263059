#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda_utils/column.hpp"
#include "dataformats/reason.hpp"
#include "dataformats/tracker.hpp"
#include "plugins/monitor/layers.hpp"
#include "plugins/monitor/quantities.hpp"

// The tables in which one stream counts, on the host or on the device. They all start at zero.

namespace stripunpack::monitor {

struct FedCounter {
  Count events;
  Count bytes;
  Count largest;
};

/// How often a FED or channel had one kind of fault, and the first and last event number with it.
struct FaultCounter {
  Count count;
  Count inverted_first;  ///< stored inverted, so that an atomic maximum finds it and zero means none
  Count last;
};

/// The fields of the DAQ header on which all FEDs of an event agree.
struct Stamp {
  enum Index : std::uint8_t { trigger, crossing, size };
  /// For a FED that is absent, dropped or not cabled.
  static constexpr std::uint32_t none = 0xFFFFFFFF;

  std::uint32_t of[size];
};

/// All counters for the events of one run under one cabling.
struct CountersView {
  struct Shape {
    std::uint32_t rows;
    std::uint32_t modules;
    bool has_strips;
  };
  static constexpr auto first_channel_reason = static_cast<std::uint32_t>(Reason::fe_absent);
  static constexpr std::uint32_t channel_reasons = reason_count - first_channel_reason;

  Shape shape;
  Column<FedCounter> feds;
  Column<Count> fed_sizes;
  Column<FaultCounter> fed_faults;      ///< for each FED, one for each reason
  Column<FaultCounter> channel_faults;  ///< for each row, one for each reason that a channel can have
  Column<FaultCounter> mismatches;      ///< for each FED, one for each field of a `Stamp`
  Column<Count> channels;               ///< for each `PerChannel`, one for each row
  Column<Count> restored_apvs;          ///< for each row
  Column<Count> clusters;               ///< for each module
  Column<Count> histograms;             ///< for each layer, the bins of all axes
  Column<std::uint32_t> strips;         ///< for each row, the digis of each strip; only on request

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(feds, fed_count);
    visit(fed_sizes, fed_size_axis().bins);
    visit(fed_faults, std::size_t{fed_count} * reason_count);
    visit(channel_faults, std::size_t{shape.rows} * channel_reasons);
    visit(mismatches, std::size_t{fed_count} * Stamp::size);
    visit(channels, std::size_t{shape.rows} * PerChannel::size);
    visit(restored_apvs, shape.rows);
    visit(clusters, shape.modules);
    visit(histograms, std::size_t{layer_count} * bins_per_layer);
    visit(strips, shape.has_strips ? std::size_t{shape.rows} * strips_per_channel : 0);
  }

  STRIPUNPACK_HD FaultCounter& fed_fault(std::uint32_t fed_index, Reason reason) {
    return fed_faults[(fed_index * reason_count) + static_cast<std::uint32_t>(reason)];
  }
  STRIPUNPACK_HD FaultCounter& channel_fault(std::uint32_t row, Reason reason) {
    return channel_faults[(row * channel_reasons) + static_cast<std::uint32_t>(reason) - first_channel_reason];
  }
  STRIPUNPACK_HD FaultCounter& mismatch(std::uint32_t fed_index, std::uint32_t field) {
    return mismatches[(fed_index * Stamp::size) + field];
  }
  STRIPUNPACK_HD Count& channel(std::uint32_t row, std::uint32_t quantity) {
    return channels[(quantity * shape.rows) + row];
  }
  STRIPUNPACK_HD Count& histogram(std::uint32_t layer, std::uint32_t bin) {
    return histograms[(layer * bins_per_layer) + bin];
  }
};

/// The totals of each of several events, which are added to the trend later.
struct EventTotalsView {
  struct Shape {
    std::uint32_t events;
  };

  Shape shape;
  Column<Count> totals;  ///< for each event, one for each `PerEvent`

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(totals, std::size_t{shape.events} * PerEvent::size);
  }

  Count* of_event(std::uint32_t event) { return &totals[event * PerEvent::size]; }
};

}  // namespace stripunpack::monitor
