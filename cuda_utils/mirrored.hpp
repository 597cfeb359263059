#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>

#include "cuda_utils/block_transfer.hpp"

namespace stripunpack {

/// A view whose device block is sized by a bound. `totals()` are the true counts, in that block, and
/// `fitted(totals)` is the shape that they stand for.
template <class View>
concept SizedByBound = requires(View view, const std::uint32_t* totals) {
  view.totals();
  view.fitted(totals);
};

/// Finished columns on the host, on the device or on both. Copies share the blocks.
template <class View>
class Mirrored {
 public:
  explicit Mirrored(HostBlock<View> host) : host_(std::make_shared<HostBlock<View>>(std::move(host))) {}
  explicit Mirrored(DeviceBlock<View> device)
      : device_(std::make_shared<DeviceBlock<View>>(std::move(device))), fetch_(Fetch::not_asked) {}

  bool is_on_host() const { return fetch_ == Fetch::arrived; }

  const View& host() const {
    if (!is_on_host()) throw std::logic_error("a product is read on the host before it has been fetched");
    return host_->view();
  }

  /// Valid in the order of `stream`. Columns that are only on the host are uploaded first.
  const View& device(const Stream& stream) {
    if (!device_) device_ = std::make_shared<DeviceBlock<View>>(upload(*host_, stream));
    return device_->view();
  }

  /// Starts bringing the columns to the host, unless that has been done. The counts travel first, then the used parts.
  void start_fetch(const Stream& stream) {
    if (fetch_ != Fetch::not_asked) return;
    View view = device_->view();
    if constexpr (SizedByBound<View>) {
      Column<std::uint32_t> totals = view.totals();
      auto counts = make_host_unique<std::uint32_t[]>(totals.size(), stream);
      download(span_of(counts), DeviceSpan<std::uint32_t>{totals.data(), totals.size()}, totals.size(), stream);
      totals_ = std::move(counts);
      fetch_ = Fetch::counting;
    } else {
      fetch_columns(view.shape, stream);
    }
  }

  /// Takes the next step of a fetch. Call it each time that the stream has finished.
  void continue_fetch(const Stream& stream) {
    if (fetch_ == Fetch::copying) {
      host_ = {download_, &download_->finish()};
      fetch_ = Fetch::arrived;
    }
    if constexpr (SizedByBound<View>) {
      if (fetch_ == Fetch::counting) fetch_columns(device_->view().fitted(totals_.get()), stream);
    }
  }

  /// All steps of a fetch, for a caller that may block.
  void fetch(const Stream& stream) {
    for (start_fetch(stream); !is_on_host(); continue_fetch(stream)) stream.synchronize();
  }

 private:
  enum class Fetch : std::uint8_t { not_asked, counting, copying, arrived };

  void fetch_columns(const View::Shape& shape, const Stream& stream) {
    download_ = std::make_shared<Download<View>>(*device_, shape, stream);
    fetch_ = Fetch::copying;
  }

  std::shared_ptr<const HostBlock<View>> host_;
  std::shared_ptr<const DeviceBlock<View>> device_;
  std::shared_ptr<std::uint32_t[]> totals_;
  std::shared_ptr<Download<View>> download_;
  Fetch fetch_ = Fetch::arrived;
};

}  // namespace stripunpack
