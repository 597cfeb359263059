#pragma once

#include <cstddef>
#include <cstdint>

#include "dataformats/product.hpp"
#include "dataformats/reason.hpp"

namespace stripunpack {

inline std::string_view name_of_reason(std::uint32_t code) { return name_of(static_cast<Reason>(code)); }

/// What was dropped or warned about. Inputs without cabling, and the channels of a dropped FED, are `ok`.
struct StatusView {
  static constexpr const char* name = "Status";
  static constexpr bool is_mostly_zero = true;
  static const Description& description();
  struct Shape {
    std::uint32_t events;
  };

  Shape shape;
  CablingView cabling;
  Column<Reason> feds;
  Column<Reason> channels;

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(feds, std::size_t{shape.events} * fed_count,
          {.name = "feds",
           .row = "FED",
           .meaning = "why it was dropped or warned about; 0 for nothing",
           .name_of = name_of_reason});
    visit(channels, std::size_t{shape.events} * input_count,
          {.name = "channels", .row = "input", .meaning = "the same for a channel", .name_of = name_of_reason});
  }

  /// One event as a batch of one.
  STRIPUNPACK_HD StatusView single(std::uint32_t event) const {
    return {{1}, cabling, feds.slice(event * fed_count, fed_count), channels.slice(event * input_count, input_count)};
  }
  STRIPUNPACK_HD Reason of_fed(std::uint32_t event, std::uint32_t fed_id) const {
    return feds[(event * fed_count) + fed_id - first_fed_id];
  }
  STRIPUNPACK_HD Reason of_input(std::uint32_t event, std::uint32_t input) const {
    return channels[(event * input_count) + input];
  }

  /// Why the module of `row` has lost that channel's data, or `ok`. It tells a dead module from a quiet one.
  STRIPUNPACK_HD Reason loss(std::uint32_t event, std::uint32_t row) const {
    const Reason whole_fed = of_fed(event, cabling.fed(row));
    if (is_drop(whole_fed)) return whole_fed;
    const Reason channel = of_input(event, cabling.input[row]);
    return is_drop(channel) && channel != Reason::bad_raw_channel_length ? channel : Reason::ok;
  }
};

using Status = Product<StatusView>;

}  // namespace stripunpack
