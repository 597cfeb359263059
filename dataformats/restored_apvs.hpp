#pragma once

#include <cstddef>
#include <cstdint>

#include "dataformats/product.hpp"

namespace stripunpack {

/// The APVs whose baseline zero suppression has restored.
struct RestoredApvsView {
  static constexpr const char* name = "RestoredApvs";
  static constexpr bool is_mostly_zero = true;
  static const Description& description();
  struct Shape {
    std::uint32_t events;
  };

  Shape shape;
  CablingView cabling;
  Column<std::uint8_t> apvs;

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(apvs, std::size_t{shape.events} * input_count,
          {"apvs", "input", "1 if the baseline of its first APV was restored, 2 for the second, 3 for both"});
  }
};

using RestoredApvs = Product<RestoredApvsView>;

}  // namespace stripunpack
