#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace stripunpack {

/// A kernel with its grid and a copy of its arguments, so that it can be launched later and compared with earlier ones.
struct KernelLaunch {
  static constexpr std::size_t most_arguments = 8;
  static constexpr std::size_t most_bytes = 2048;

  const void* kernel;
  std::array<unsigned, 2> blocks;
  unsigned block_threads;
  unsigned shared_bytes;
  unsigned arguments = 0;
  std::array<std::uint16_t, most_arguments + 1> offsets{};  ///< of each argument in `bytes`, and their end
  alignas(16) std::array<std::byte, most_bytes> bytes{};

  template <class T>
  void add(T argument) {
    std::memcpy(&bytes[offsets[arguments]], static_cast<const void*>(&argument), sizeof(T));
    offsets[arguments + 1] = offsets[arguments] + ((sizeof(T) + 15) / 16 * 16);
    ++arguments;
  }

  /// Padding takes part, so two launches that do the same may differ.
  bool operator==(const KernelLaunch& other) const {
    return kernel == other.kernel && blocks == other.blocks && block_threads == other.block_threads &&
           shared_bytes == other.shared_bytes && std::memcmp(bytes.data(), other.bytes.data(), offsets[arguments]) == 0;
  }
};

}  // namespace stripunpack
