#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cuda_utils/stream.hpp"

namespace stripunpack {

/// A block of columns whose lengths may be known only on the device. A kernel writes the totals that decide them to the
/// start of pinned memory, and behind them the used part of each column, laid out as a `ColumnBlock` does. So results
/// reach the host in one step. If they do not fit, only the totals do.
struct PushedBlock {
  static constexpr std::size_t most_totals = 2;
  static constexpr std::size_t header_bytes = block_alignment;

  struct Part {
    const std::byte* from;
    std::uint64_t bytes;                                ///< if all totals are 0
    std::array<std::uint32_t, most_totals> bytes_each;  ///< more, for each that a total counts
  };

  std::byte* to;
  std::size_t room;  ///< after the header
  const std::uint32_t* totals;
  std::uint32_t total_count;
  /// The host has cleared the memory, so only what is not 0 has to cross PCIe.
  bool is_cleared;
  std::uint32_t part_count;
  std::array<Part, 6> parts;
};

/// Collects blocks, so that one kernel pushes them.
class Push {
 public:
  struct Blocks {
    std::array<PushedBlock, 4> all;
    std::uint32_t count;
  };

  /// `memory` is the stream that the pinned blocks are allocated for.
  Push(const Stream& stream, const Stream& memory) : stream_(stream), memory_(memory) {}

  const Stream& stream() const { return stream_; }
  const Stream& memory() const { return memory_; }

  void add(const PushedBlock& block) {
    if (blocks_.count == blocks_.all.size()) queue();
    blocks_.all[blocks_.count++] = block;
  }

  void queue() {
    if constexpr (with_cuda) {
      if (blocks_.count != 0) launch_blocks();
    }
    blocks_ = {};
  }

 private:
  void launch_blocks() const;

  const Stream& stream_;
  const Stream& memory_;
  Blocks blocks_{};
};

}  // namespace stripunpack
