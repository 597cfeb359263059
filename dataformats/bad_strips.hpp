#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cuda_utils/memory.hpp"
#include "dataformats/cabling.hpp"

namespace stripunpack {

struct StripNoise;

/// A bit for each strip of a cabling, in the order of its rows. At first no strip is bad.
class BadStrips {
 public:
  using Word = std::uint64_t;
  static constexpr std::uint32_t word_bits = 64;

  explicit BadStrips(std::size_t rows) : words_(rows * strips_per_channel / word_bits) {}

  /// The strips are counted through all rows.
  void mark(std::size_t first, std::size_t count);
  /// These are counted within the module that has `rows`. Those that are not cabled are passed over.
  void mark(const CablingView& cabling, Range rows, std::uint64_t first, std::uint64_t count);

  /// Flags exactly these strips, in a table that has those of `before` flagged. It touches only those that differ.
  void flag(std::span<StripNoise> strips, const BadStrips& before) const;
  /// Queues a copy of a table on the device in which exactly these strips are flagged. Only builds with CUDA have it.
  void flag(const StripNoise* from, DeviceSpan<StripNoise> to, const Stream& stream) const;

 private:
  std::vector<Word> words_;
};

/// The rows of a module; none if it is not cabled. It is found at once if it begins at row `guess`.
Range rows_of_detid(const CablingView& cabling, std::uint32_t detid, std::uint32_t guess = 0);

}  // namespace stripunpack
