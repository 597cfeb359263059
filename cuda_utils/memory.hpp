#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <type_traits>

#include "cuda_utils/stream.hpp"
#include "support/errors.hpp"

namespace stripunpack {

/// Returns a block to its pool, in the order of the stream that it was made for. It keeps both alive.
template <Place Where>
struct PoolDeleter {
  std::shared_ptr<Pool> pool;
  std::shared_ptr<Timeline> timeline;
  std::size_t block_bytes = 0;
  std::size_t count = 0;  ///< elements asked for

  void operator()(void* address) const noexcept { pool->deallocate({address, block_bytes}, timeline); }
};

/// Owns a `T` or a `T[]`. The host and device types do not convert to each other.
template <class T, Place Where>
using pool_ptr = std::unique_ptr<T, PoolDeleter<Where>>;
template <class T>
using host_ptr = pool_ptr<T, Place::host>;
template <class T>
using device_ptr = pool_ptr<T, Place::device>;

/// Uninitialised memory for `count` elements.
template <class T, Place Where>
pool_ptr<T, Where> make_pool_unique(std::size_t count, const Stream& stream) {
  using Element = std::remove_extent_t<T>;
  static_assert(std::is_trivially_copyable_v<Element>, "pool memory is copied as bytes, and never constructed");
  static_assert(alignof(Element) <= block_alignment);
  const std::shared_ptr<Pool>& pool = stream.pool(Where);
  if (!pool) throw DeviceError("device memory is wanted on a stream that has no GPU");
  if (count > std::numeric_limits<std::size_t>::max() / 4 / sizeof(Element)) {
    throw OutOfMemory("an array is too large for any memory");
  }
  const Pool::Block block = pool->allocate(count * sizeof(Element), *stream.timeline());
  return {static_cast<Element*>(block.address), PoolDeleter<Where>{pool, stream.timeline(), block.bytes, count}};
}

/// Host memory: pinned if the stream has a GPU, which can then also reach it under the same address.
template <class T>
  requires std::is_unbounded_array_v<T>
host_ptr<T> make_host_unique(std::size_t count, const Stream& stream) {
  return make_pool_unique<T, Place::host>(count, stream);
}

template <class T>
  requires(!std::is_array_v<T>)
host_ptr<T> make_host_unique(const Stream& stream) {
  return make_pool_unique<T, Place::host>(1, stream);
}

template <class T>
  requires std::is_unbounded_array_v<T>
device_ptr<T> make_device_unique(std::size_t count, const Stream& stream) {
  return make_pool_unique<T, Place::device>(count, stream);
}

template <class T>
  requires(!std::is_array_v<T>)
device_ptr<T> make_device_unique(const Stream& stream) {
  return make_pool_unique<T, Place::device>(1, stream);
}

/// Elements in device memory, which the host must not read.
template <class T>
struct DeviceSpan {
  T* data = nullptr;
  std::size_t size = 0;
};

template <class T>
std::span<std::remove_extent_t<T>> span_of(const host_ptr<T>& owner) {
  return {owner.get(), owner ? owner.get_deleter().count : 0};
}

template <class T>
DeviceSpan<std::remove_extent_t<T>> span_of(const device_ptr<T>& owner) {
  return {owner.get(), owner ? owner.get_deleter().count : 0};
}

}  // namespace stripunpack
