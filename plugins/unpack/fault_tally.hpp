#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cuda_utils/memory.hpp"
#include "dataformats/status.hpp"

namespace stripunpack {

/// FEDs or channels, indexed by `Reason`.
using FaultCounts = std::array<std::uint64_t, reason_count>;

/// One place where a fault occurred. For a whole FED, `input` is its channel 0.
struct FaultExample {
  Reason reason = Reason::ok;
  std::uint16_t event;  ///< within its batch
  std::uint32_t input;
};

/// What a kernel counts faults through.
struct TallyView {
  /// Warps spread their additions over several rows of counters, so that they do not queue at one address.
  static constexpr std::uint32_t rows = 32;
  static constexpr std::uint32_t pitch = 64;
  static_assert(reason_count <= pitch, "`seen` has a bit for each reason too");

  unsigned long long* counts;
  std::uint64_t* examples;  ///< in host memory, one for each reason
  std::uint64_t seen;       ///< reasons that need no further example

  /// One word, so that the host never reads half of one.
  STRIPUNPACK_HD static std::uint64_t example(std::uint32_t event, std::uint32_t input) {
    return ((std::uint64_t{event} + 1) << 32U) | input;
  }
};

/// Counts faults by reason over a whole job, where they are found. On a GPU that costs no copy until the end.
class FaultTally {
 public:
  FaultTally(Place place, Stream stream);

  void add(const StatusView& status_on_host);
  TallyView device_view() const;

  /// One example of each reason that has appeared since the last call. Call it when the stream has finished.
  std::vector<FaultExample> take_new_examples();
  /// Waits for the stream.
  FaultCounts totals() const;

 private:
  std::uint64_t example_of(std::uint32_t reason) const;

  Stream stream_;
  FaultCounts host_counts_{};
  device_ptr<unsigned long long[]> device_counts_;
  host_ptr<std::uint64_t[]> examples_;
  std::array<bool, reason_count> taken_{};
};

}  // namespace stripunpack
