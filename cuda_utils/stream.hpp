#pragma once

#include <memory>
#include <utility>

#include "cuda_utils/pool.hpp"
#include "cuda_utils/timeline.hpp"

namespace stripunpack {

class Bus;

/// A queue of work, with the pools that its memory comes from. `Context` makes them.
///
/// Copies refer to the same queue. The CUDA stream and the pools live until the last copy and the last block are gone.
class Stream {
 public:
  Stream(std::shared_ptr<Timeline> timeline, std::shared_ptr<Pool> host_pool, std::shared_ptr<Pool> device_pool,
         std::shared_ptr<Bus> bus = nullptr)
      : timeline_(std::move(timeline)),
        host_pool_(std::move(host_pool)),
        device_pool_(std::move(device_pool)),
        bus_(std::move(bus)) {}

  /// For host memory that its owner holds until the work on it has ended. The pool reuses that at once, without asking
  /// the driver about a stream. No work can be queued through the result.
  Stream for_held_memory() const { return {std::make_shared<Timeline>(), host_pool_, device_pool_}; }

  /// Without a GPU a stream offers pageable host memory only, and is always idle.
  bool has_gpu() const { return device_pool_ != nullptr; }
  CUstream_st* handle() const { return timeline_->handle(); }
  /// A thread calls this before it launches kernels on the stream.
  void select_device() const { timeline_->select_device(); }

  /// Throws a `DeviceError` if queued work has failed.
  void synchronize() const { timeline_->wait(); }

  const std::shared_ptr<Timeline>& timeline() const { return timeline_; }
  const std::shared_ptr<Pool>& pool(Place place) const { return place == Place::host ? host_pool_ : device_pool_; }
  /// Without one, blocks travel by plain copies.
  Bus* bus() const { return bus_.get(); }

 private:
  std::shared_ptr<Timeline> timeline_;
  std::shared_ptr<Pool> host_pool_;
  std::shared_ptr<Pool> device_pool_;
  std::shared_ptr<Bus> bus_;
};

}  // namespace stripunpack
