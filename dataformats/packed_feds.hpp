#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "dataformats/product.hpp"

namespace stripunpack {

/// The strip FED buffers that have been built anew from digis, without gaps, by event and FED id. A FED that has no
/// bytes here stays as it was in the input.
struct PackedFedsView {
  static constexpr const char* name = "PackedFeds";
  static const Description& description();
  struct Shape {
    std::uint32_t events;
    std::uint32_t bytes;  ///< on the device a bound; the last offset is the true count
  };

  Shape shape;
  CablingView cabling;
  Column<std::uint32_t> fed_offsets;
  Column<std::uint8_t> bytes;

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(fed_offsets, (std::size_t{shape.events} * fed_count) + 1,
          {"fed_offsets", "FED", "where its new buffer begins; without one it stays as it was in the input", true});
    visit(bytes, shape.bytes, {"bytes", "byte", "the buffers, in the old S-link format"});
  }
  Column<std::uint32_t> totals() { return {fed_offsets.end() - 1, 1}; }
  Shape fitted(const std::uint32_t* totals) const { return {shape.events, totals[0]}; }

  std::span<const std::uint8_t> buffer(std::uint32_t event, std::uint32_t fed_id) const {
    const std::uint32_t index = (event * fed_count) + fed_id - first_fed_id;
    return {bytes.data() + fed_offsets[index], bytes.data() + fed_offsets[index + 1]};
  }
};

using PackedFeds = Product<PackedFedsView>;

}  // namespace stripunpack
