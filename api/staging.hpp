#pragma once

#include <optional>
#include <span>

#include "api/cuda/gather_pinned.hpp"
#include "dataformats/cabling.hpp"
#include "dataformats/raw_event.hpp"
#include "stripunpack/embed.hpp"

namespace stripunpack {

using HostEvents = std::span<const std::span<const api::Fed>>;

/// Makes a `RawEvent` of the host's buffers, without the FEDs that are not cabled. One thread at a time uses it.
class Staging {
 public:
  /// `memory` is a stream `for_held_memory`.
  explicit Staging(Stream memory) : memory_(std::move(memory)) {}

  /// See `Processor::slot`.
  std::span<std::uint8_t> slot(std::size_t bytes, std::size_t events);

  /// If the buffers are `pinned`, the GPU reads them in place, in the order of `stream`. What it reads besides lives
  /// until the next call.
  RawEvent operator()(HostEvents events, const CablingView& cabling, bool pinned, const Stream& stream);

 private:
  RawEventView::Shape list_buffers(HostEvents events, const CablingView& cabling);
  /// False unless all buffers lie in it.
  bool place_in(const RawEventView& slot, RawEventView::Shape& shape);

  Stream memory_;
  std::optional<HostBlock<RawEventView>> slot_;
  host_ptr<HostBuffer[]> buffers_;  ///< for each fragment
};

}  // namespace stripunpack
