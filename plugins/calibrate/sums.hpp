#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda_utils/column.hpp"
#include "dataformats/fed_layout.hpp"

// What is summed over a pedestal run. All sums are integers, so all back ends give the same.
//
// An APV's median is taken after pedestals, which are only known at the end. To read the run once, the means of the
// APV's first events stand in for them. Those events are held until then, and count like the rest.
//
//     level      4 × value − provisional pedestal, in quarters of an ADC count
//     deviation  2 × level − the sum of the APV's two middle levels, in eighths

namespace stripunpack::calibration {

inline constexpr std::uint32_t held_events = 16;
/// Later events of a channel are passed over. The sum of this many values fits in 32 bits.
inline constexpr std::uint32_t most_events = 4'000'000;
inline constexpr int quarters = 4;

/// Strips stay in the order in which their APV sends them. This is the place of a strip among the 256 of its channel.
constexpr std::uint32_t slot_of(std::uint32_t strip) {
  return (strip / strips_per_apv * strips_per_apv) + (fed::readout_position(strip) / apvs_per_channel);
}

/// An APV that has no events has nothing written in the other columns.
struct SumsView {
  struct Shape {
    std::uint32_t apvs;  ///< two for each row of the cabling
  };

  Shape shape;
  Column<std::uint32_t> events;        ///< for each APV, like the next
  Column<std::int64_t> middle_levels;  ///< both, of all events
  Column<std::int16_t> provisional;    ///< for each slot, like the next two; in quarters
  Column<std::uint32_t> values;        ///< in ADC counts
  Column<std::uint64_t> deviations_squared;

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(events, shape.apvs);
    visit(middle_levels, shape.apvs);
    visit(provisional, std::size_t{shape.apvs} * strips_per_apv);
    visit(values, std::size_t{shape.apvs} * strips_per_apv);
    visit(deviations_squared, std::size_t{shape.apvs} * strips_per_apv);
  }
};

struct HeldView {
  using Shape = SumsView::Shape;

  Shape shape;
  Column<std::int16_t> values;

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(values, std::size_t{shape.apvs} * held_events * strips_per_apv);
  }

  /// The 128 values of one of the APV's first events.
  STRIPUNPACK_HD std::int16_t* of(std::uint32_t apv, std::uint32_t event) {
    return &values[((apv * held_events) + event) * strips_per_apv];
  }
};

}  // namespace stripunpack::calibration
