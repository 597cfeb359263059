#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace stripunpack::hdf5 {

/// Makes zlib streams, as HDF5's filter `deflate` reads them. It keeps its memory from one to the next.
class Deflater {
 public:
  /// `level` is 1 to 9. The result is valid until the next call.
  std::span<const std::uint8_t> operator()(std::span<const std::uint8_t> plain, unsigned level);

 private:
  using Bytes = std::span<const std::uint8_t>;

  bool is_worth_deflating(Bytes segment);
  void append(Bytes bytes);
  void append_stored(Bytes plain);
  void append_deflated(Bytes plain, unsigned level);

  std::vector<std::uint8_t> stream_;
  std::size_t used_ = 0;
  std::vector<std::uint8_t> scratch_;
};

}  // namespace stripunpack::hdf5
