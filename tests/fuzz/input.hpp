#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cuda_utils/stream.hpp"

namespace stripunpack::fuzz {

using Bytes = std::vector<std::uint8_t>;

/// The fuzzer's bytes, which a target uses up from the front.
class Input {
 public:
  explicit Input(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  bool is_empty() const { return bytes_.empty(); }
  /// 0 past the end.
  std::uint8_t byte();
  bool flag() { return (byte() & 1U) != 0; }
  /// All up to the next `~~`, or else to the end. Unlike a stated length, that still holds when bytes are inserted.
  Bytes part();
  Bytes rest();

 private:
  std::span<const std::uint8_t> bytes_;
};

/// Gives bytes a path, for as long as it lives.
class MemoryFile {
 public:
  /// A pipe holds up to 64 KiB, and can be read once.
  enum class Kind : std::uint8_t { regular, pipe };

  explicit MemoryFile(std::span<const std::uint8_t> bytes, Kind kind = Kind::regular);
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

/// Its blocks are poisoned and have their exact size, so that ASan sees their bounds.
const Stream& host_stream();

/// Throws a `std::logic_error`, which no target catches, unless the claim holds.
void require(bool holds, std::string_view claim);

}  // namespace stripunpack::fuzz
