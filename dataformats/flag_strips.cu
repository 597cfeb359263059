#include "cuda_utils/copy.hpp"
#include "cuda_utils/launch.cuh"
#include "dataformats/bad_strips.hpp"
#include "dataformats/conditions.hpp"

namespace stripunpack {
namespace {

/// A block for each row, and a thread for each strip.
__global__ void flag_strips_kernel(const StripNoise* from, const BadStrips::Word* bad, StripNoise* to) {
  const std::uint32_t strip = (blockIdx.x * strips_per_channel) + threadIdx.x;
  const bool is_bad = (bad[strip / BadStrips::word_bits] >> (strip % BadStrips::word_bits) & 1U) != 0;
  to[strip] = {copysignf(from[strip].signed_noise, is_bad ? -1.0F : 1.0F)};
}

}  // namespace

void BadStrips::flag(const StripNoise* from, DeviceSpan<StripNoise> to, const Stream& stream) const {
  const auto words = make_device_unique<Word[]>(words_.size(), stream);
  upload(span_of(words), words_, words_.size(), stream);
  launch(flag_strips_kernel, {static_cast<unsigned>(to.size / strips_per_channel), strips_per_channel}, stream, from,
         words.get(), to.data);
}

}  // namespace stripunpack
