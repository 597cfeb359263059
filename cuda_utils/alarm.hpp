#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "cuda_utils/memory.hpp"

namespace stripunpack {

/// How a kernel reports input that it cannot work on: with `atomicMin`, it writes the input's index to pinned memory.
class Alarm {
 public:
  explicit Alarm(const Stream& stream) : index_(make_host_unique<std::uint32_t>(stream)) { *index_ = quiet; }

  std::uint32_t* for_kernel() { return index_.get(); }

  /// The lowest index that was reported since the last call. Call it when the stream has finished.
  std::optional<std::uint32_t> take() {
    const std::uint32_t index = std::exchange(*index_, quiet);
    return index == quiet ? std::nullopt : std::optional(index);
  }

 private:
  static constexpr std::uint32_t quiet = 0xFFFFFFFF;

  host_ptr<std::uint32_t> index_;
};

}  // namespace stripunpack
