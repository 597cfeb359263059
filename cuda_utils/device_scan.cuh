#pragma once

#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdint>

#include "cuda_utils/check.hpp"
#include "cuda_utils/column.hpp"
#include "cuda_utils/memory.hpp"

namespace stripunpack {

namespace detail {

template <class Size>
struct SizeOrZero {
  Size size;
  std::uint32_t count;
  __device__ std::uint32_t operator()(std::uint32_t i) const { return i < count ? size(i) : 0; }
};

}  // namespace detail

/// Queues `offsets[i] = size(0) + ... + size(i - 1)`. The last offset is the total, and has no size of its own.
template <class Size>
void scan_offsets(Size size, Column<std::uint32_t> offsets, const Stream& stream) {
  const auto sizes = thrust::make_transform_iterator(thrust::counting_iterator<std::uint32_t>(0),
                                                     detail::SizeOrZero<Size>{size, offsets.size() - 1});
  std::size_t bytes = 0;
  const auto scan = [&](void* scratch) {
    check(cub::DeviceScan::ExclusiveSum(scratch, bytes, sizes, offsets.data(), offsets.size(), stream.handle()),
          "scanning");
  };
  scan(nullptr);  // only sets `bytes`
  scan(make_device_unique<std::byte[]>(bytes, stream).get());
}

}  // namespace stripunpack
