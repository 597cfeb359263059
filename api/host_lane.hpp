#pragma once

#include <memory>
#include <optional>

#include "api/chain.hpp"
#include "api/context.hpp"
#include "api/cuda/host_streams.hpp"
#include "api/products.hpp"
#include "plugins/cluster/clusterizer.hpp"

namespace stripunpack {

/// A processor's algorithms on one stream, which is either ours or the host's.
class HostLane {
 public:
  /// The context's device is current.
  HostLane(const api::Context::State& context, const Chain& chain, std::optional<api::CudaStream> borrowed);
  ~HostLane();
  HostLane(const HostLane&) = delete;
  HostLane& operator=(const HostLane&) = delete;

  const Stream& stream() const { return stream_; }
  /// The same stream, for host memory that its owner holds until the work has ended. The pool reuses such memory at
  /// once. It would otherwise wait to see the stream empty, which a host's stream may never be.
  const Stream& for_held_memory() const { return for_held_memory_; }

  /// Queues the chain, or without a GPU runs it. `conditions` is null if there is only the cabling.
  void run(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling, const Conditions* conditions,
           Products& products);
  /// With a GPU: a stream that is idle once all that has been queued so far has ended.
  const Stream& mark();
  /// Throws what the kernels have found wrong with the conditions. Call it when they have ended.
  void check(const Conditions& conditions);

 private:
  void release() noexcept;

  std::optional<int> device_;
  std::shared_ptr<gpu::BorrowedStream> borrowed_;
  std::shared_ptr<gpu::Mark> mark_;
  Stream stream_;
  Stream for_held_memory_;
  std::optional<Stream> marked_;
  std::optional<Unpacker> unpacker_;
  std::optional<Clusterizer> clusterizer_;
};

}  // namespace stripunpack
