#pragma once

#include <cstddef>
#include <cstdint>

#include "dataformats/product.hpp"

namespace stripunpack {

/// The common-mode medians that the FED subtracted from a channel's two APVs.
struct MedianPair {
  static constexpr std::uint16_t none = 0xFFFF;

  std::uint16_t apv0 = none;
  std::uint16_t apv1 = none;

  bool operator==(const MedianPair&) const = default;
};
/// Only decoded channels of the full zero-suppressed mode have medians.
struct MediansView {
  static constexpr const char* name = "Medians";
  static const Description& description();
  struct Shape {
    std::uint32_t events;
  };

  Shape shape;
  CablingView cabling;
  Column<std::uint16_t> apv0;
  Column<std::uint16_t> apv1;

  template <class Visit>
  void for_each_column(Visit visit) {
    const std::size_t inputs = std::size_t{shape.events} * input_count;
    visit(apv0, inputs, {"apv0", "input", "the common mode of its first APV; 65535 for none", false, MedianPair::none});
    visit(apv1, inputs, {"apv1", "input", "that of its second", false, MedianPair::none});
  }

  STRIPUNPACK_HD MedianPair of_input(std::uint32_t event, std::uint32_t input) const {
    return {apv0[(event * input_count) + input], apv1[(event * input_count) + input]};
  }
  /// `index` counts the inputs of all events.
  STRIPUNPACK_HD void set(std::uint32_t index, MedianPair pair) {
    apv0[index] = pair.apv0;
    apv1[index] = pair.apv1;
  }
};

using Medians = Product<MediansView>;

}  // namespace stripunpack
