#pragma once

#include <mutex>
#include <optional>

#include "cuda_utils/stream.hpp"

/// Living with the devices and streams of a host program. Only builds with CUDA define these.
namespace stripunpack::gpu {

/// Makes `device` current if it can, and returns the device that was, if that was another.
std::optional<int> exchange_device(int device) noexcept;

/// A stream on which the host program may queue work too, so that only a CUDA event tells when ours has finished.
class HostStream final : public Timeline {
 public:
  /// Without a `borrowed` stream it is `own`. Throws a `ConfigError` for the per-thread stream, which is another one on
  /// each thread.
  HostStream(const Stream& own, std::optional<CUstream_st*> borrowed);
  ~HostStream() override;

  /// After this the stream is never touched again, although the pools may still ask how far its work has come.
  void give_back() noexcept;

  CUstream_st* handle() const override { return stream_; }
  void select_device() const override { own_->select_device(); }

 private:
  bool query() override;
  void synchronize() override;
  void record_mark() override;
  bool query_mark() override;

  std::shared_ptr<Timeline> own_;
  CUstream_st* stream_;
  CUevent_st* mark_ = nullptr;
  std::mutex mutex_;
  bool is_given_back_ = false;
};

}  // namespace stripunpack::gpu
