#pragma once

#include <cstdint>
#include <string_view>

#include "dataformats/raw_event.hpp"

namespace stripunpack {

/// Tells a dump that is empty because of the readout mode from one of quiet events.
class ReadoutCheck {
 public:
  /// Data that not every readout mode gives.
  enum class Data : std::uint8_t { medians, suppressed_digis, strips_of_modules };

  explicit ReadoutCheck(Data wanted) : wanted_(wanted) {}

  void add(const RawEventView& raw);
  /// Empty unless FEDs were seen, and all had a mode without the wanted data.
  std::string_view finding() const;

 private:
  Data wanted_;
  bool has_feds_ = false;
  bool has_data_ = false;
};

}  // namespace stripunpack
