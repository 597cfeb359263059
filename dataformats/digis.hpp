#pragma once

#include <cstddef>
#include <cstdint>

#include "dataformats/channel_kind.hpp"
#include "dataformats/fed_layout.hpp"
#include "dataformats/product.hpp"

namespace stripunpack {

/// Strips and their ADC values, without gaps, by event, row of `cabling` and strip.
struct DigisView {
  static constexpr const char* name = "Digis";
  static const Description& description();
  struct Shape {
    std::uint32_t events;
    std::uint32_t rows;   ///< of one event
    std::uint32_t digis;  ///< on the device a bound; the last offset is the true count
  };

  Shape shape;
  CablingView cabling;
  Column<std::uint32_t> offsets;
  Column<ChannelKind> kind;
  Column<fed::Packing> packing;
  Column<std::uint16_t> strip;
  Column<std::uint16_t> adc;

  template <class Visit>
  void for_each_column(Visit visit) {
    const std::size_t channels = std::size_t{shape.events} * shape.rows;
    visit(offsets, channels + 1, {"channel_offsets", "channel", "where its digis begin", true});
    visit(kind, channels, {"kind", "channel", "0 zero-suppressed or empty, 1 scope, 2 virgin raw, 3 processed raw"});
    visit(packing, channels, {"packing", "channel", "0 plain 8-bit or empty, 1 topbot, 2 botbot, 3 10-bit, 4 16-bit"});
    visit(strip, shape.digis, {"strip", "digi", "within the module; without conditions, within the channel"});
    visit(adc, shape.digis, {"adc", "digi", "ADC counts"});
  }

  Column<std::uint32_t> totals() { return {offsets.end() - 1, 1}; }
  Shape fitted(const std::uint32_t* totals) const { return {shape.events, shape.rows, totals[0]}; }

  /// One event as a batch of one. Its offsets still point into the columns of the whole batch.
  STRIPUNPACK_HD DigisView single(std::uint32_t event) const {
    const std::uint32_t first = event * shape.rows;
    return {{1, shape.rows, shape.digis},
            cabling,
            offsets.slice(first, shape.rows + 1),
            kind.slice(first, shape.rows),
            packing.slice(first, shape.rows),
            strip,
            adc};
  }
  STRIPUNPACK_HD Range of_rows(std::uint32_t event, Range rows) const {
    return {offsets[(event * shape.rows) + rows.begin], offsets[(event * shape.rows) + rows.end]};
  }
  STRIPUNPACK_HD Range of_row(std::uint32_t event, std::uint32_t row) const { return of_rows(event, {row, row + 1}); }
  STRIPUNPACK_HD Range of_module(std::uint32_t event, std::uint32_t module) const {
    return of_rows(event, cabling.rows_of(module));
  }
  STRIPUNPACK_HD Range of_event(std::uint32_t event) const { return of_rows(event, {0, shape.rows}); }
  STRIPUNPACK_HD ChannelKind kind_of(std::uint32_t event, std::uint32_t row) const {
    return kind[(event * shape.rows) + row];
  }
  STRIPUNPACK_HD fed::Packing packing_of(std::uint32_t event, std::uint32_t row) const {
    return packing[(event * shape.rows) + row];
  }
};

using Digis = Product<DigisView>;

}  // namespace stripunpack
