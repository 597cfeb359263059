#include "api/host_lane.hpp"

namespace stripunpack {
namespace {

/// Queues work on a stream, and never has any to wait for.
class HeldTimeline final : public Timeline {
 public:
  explicit HeldTimeline(CUstream_st* stream) : stream_(stream) {}
  CUstream_st* handle() const override { return stream_; }

 private:
  CUstream_st* stream_;
};

/// It has no `Bus`: the host's streams get plain copies, and the one thread that fetches for all calls has no time to
/// widen offsets.
Stream with_timeline(const Stream& pools, std::shared_ptr<Timeline> timeline) {
  return {std::move(timeline), pools.pool(Place::host), pools.pool(Place::device)};
}

}  // namespace

HostLane::HostLane(const api::Context::State& context, const Chain& chain, std::optional<api::CudaStream> borrowed)
    : device_(context.device), stream_(context.context.make_stream()), for_held_memory_(stream_) {
  if (borrowed && !device_) throw ConfigError("a CUDA stream is given to a context that has no GPU");
  if constexpr (with_cuda) {
    if (borrowed) {
      borrowed_ = std::make_shared<gpu::BorrowedStream>(*device_, *borrowed);
      stream_ = with_timeline(stream_, borrowed_);
    }
    if (device_) {
      mark_ = std::make_shared<gpu::Mark>(*device_, stream_.handle());
      marked_ = with_timeline(stream_, mark_);
    }
  }
  for_held_memory_ = with_timeline(stream_, std::make_shared<HeldTimeline>(stream_.handle()));
  try {
    if (chain.unpack) unpacker_.emplace(context.backend, *chain.unpack, stream_);
    if (chain.cluster) clusterizer_.emplace(context.backend, *chain.cluster, stream_);
  } catch (...) {
    release();
    throw;
  }
}

HostLane::~HostLane() { release(); }

void HostLane::release() noexcept {
  unpacker_.reset();
  clusterizer_.reset();
  if constexpr (with_cuda) {
    if (!borrowed_) return;
    const DeviceScope scope(device_);
    borrowed_->give_back();
  }
}

void HostLane::run(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling, const Conditions* conditions,
                   Products& products) {
  if (clusterizer_ && conditions == nullptr) throw ConfigError("clustering needs conditions");
  if (clusterizer_) conditions->require_noise();
  if (unpacker_) {
    Unpacked unpacked = (*unpacker_)(raw, cabling);
    products.digis = std::move(unpacked.digis);
    products.status = std::move(unpacked.status);
    if (clusterizer_) products.clusters = (*clusterizer_)(*products.digis, *conditions);
  } else {
    Clustered clustered = (*clusterizer_)(raw, *conditions);
    products.clusters = std::move(clustered.clusters);
    products.status = std::move(clustered.status);
  }
}

const Stream& HostLane::mark() {
  if constexpr (with_cuda) mark_->set();
  return *marked_;
}

void HostLane::check(const Conditions& conditions) {
  if (clusterizer_) clusterizer_->check(conditions);
}

}  // namespace stripunpack
