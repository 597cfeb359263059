#pragma once

#include <cstdint>
#include <utility>

#include "cuda_utils/memory.hpp"
#include "dataformats/conditions.hpp"

namespace stripunpack {

/// How a kernel tells the host of a virgin-raw channel without pedestals: it writes the row to pinned memory.
class PedestalAlarm {
 public:
  explicit PedestalAlarm(const Stream& stream) : row_(make_host_unique<std::uint32_t>(stream)) { *row_ = quiet; }

  std::uint32_t* for_kernel() { return row_.get(); }

  /// Throws the `ConfigError` that the host back ends throw at once. Call it when the stream has finished.
  void check(const Conditions& conditions) {
    if (const std::uint32_t row = std::exchange(*row_, quiet); row != quiet) conditions.require_pedestals(row);
  }

 private:
  static constexpr std::uint32_t quiet = CablingView::no_row;

  host_ptr<std::uint32_t> row_;
};

}  // namespace stripunpack
