#include "api/cuda/gather_pinned.hpp"
#include "cuda_utils/launch.cuh"

namespace stripunpack::gpu {
namespace {

constexpr unsigned block_threads = 128;

/// A block for each fragment.
__global__ void gather_pinned_kernel(const HostBuffer* buffers, Fragment* fragments, std::uint8_t* bytes) {
  const HostBuffer buffer = buffers[blockIdx.x];
  if (threadIdx.x == 0) fragments[blockIdx.x] = buffer.fragment;
  if (!buffer.fragment.is_present()) return;

  using Word = std::uint64_t;
  std::uint8_t* to = bytes + buffer.fragment.offset;
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(buffer.bytes) % sizeof(Word) == 0;
  const std::uint32_t words = is_aligned ? buffer.fragment.size / sizeof(Word) : 0;
  for (std::uint32_t i = threadIdx.x; i < words; i += block_threads) {
    reinterpret_cast<Word*>(to)[i] = reinterpret_cast<const Word*>(buffer.bytes)[i];
  }
  for (std::uint32_t i = (words * sizeof(Word)) + threadIdx.x; i < buffer.fragment.size; i += block_threads) {
    to[i] = buffer.bytes[i];
  }
}

}  // namespace

void require_pinned(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "asking about a buffer");
  if (attributes.devicePointer != address) throw ConfigError("a FED buffer is said to be pinned, and is not");
}

RawEvent gather_pinned(const HostBuffer* buffers, const RawEventView::Shape& shape, const Stream& stream) {
  DeviceBlock<RawEventView> block(RawEventView::on_device(shape), stream);
  RawEventView view = block.view();
  launch(gather_pinned_kernel, {view.fragments.size(), block_threads}, stream, buffers, view.fragments.data(),
         view.bytes.data());
  return RawEvent{std::move(block)};
}

}  // namespace stripunpack::gpu
