#pragma once

#include <cstddef>
#include <cstdint>

#include "dataformats/product.hpp"

namespace stripunpack {

/// The common-mode medians that the FED subtracted from a channel's two APVs.
struct alignas(4) MedianPair {
  static constexpr std::uint16_t none = 0xFFFF;

  std::uint16_t apv0 = none;
  std::uint16_t apv1 = none;

  bool is_present() const { return apv0 != none; }
  bool operator==(const MedianPair&) const = default;
};
static_assert(sizeof(MedianPair) == 4);

/// Only decoded channels of the full zero-suppressed mode have medians.
struct MediansView {
  static constexpr const char* name = "Medians";
  struct Shape {
    std::uint32_t events;
  };

  Shape shape;
  CablingView cabling;
  Column<MedianPair> pairs;  ///< for each event, one for each input

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(pairs, std::size_t{shape.events} * input_count);
  }

  /// One event as a batch of one.
  STRIPUNPACK_HD MediansView single(std::uint32_t event) const {
    return {{1}, cabling, pairs.slice(event * input_count, input_count)};
  }
  STRIPUNPACK_HD MedianPair of_input(std::uint32_t event, std::uint32_t input) const {
    return pairs[(event * input_count) + input];
  }
};

using Medians = Product<MediansView>;

}  // namespace stripunpack
