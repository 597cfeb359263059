#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "cuda_utils/timeline.hpp"

/// Living with the devices and streams of a host program. Only builds with CUDA define these.
namespace stripunpack::gpu {

/// Makes `device` current if it can, and returns the device that was, if that was another.
std::optional<int> exchange_device(int device) noexcept;

/// The work that was on a stream when the mark was last set. Others may have queued more since.
class Mark final : public Timeline {
 public:
  /// `device` is current.
  Mark(int device, CUstream_st* stream);
  ~Mark() override;

  void set();
  void select_device() const override;

 private:
  bool query() override;
  void synchronize() override;

  int device_;
  CUstream_st* stream_;
  CUevent_st* event_ = nullptr;
};

/// A stream that belongs to the host program.
class BorrowedStream final : public Timeline {
 public:
  /// `device` is current. Throws a `ConfigError` for the per-thread stream, which is another one on each thread.
  BorrowedStream(int device, CUstream_st* stream);

  /// After this the stream is never touched again, although the pools may still ask how far its work has come.
  void give_back() noexcept;

  CUstream_st* handle() const override { return stream_; }
  void select_device() const override { end_.select_device(); }

 private:
  bool query() override;
  void synchronize() override;

  CUstream_st* stream_;
  Mark end_;
  std::mutex mutex_;
  bool is_given_back_ = false;
};

}  // namespace stripunpack::gpu
