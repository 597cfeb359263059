#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>

#include "cuda_utils/block_transfer.hpp"
#include "cuda_utils/push.hpp"

namespace stripunpack {

/// A view whose device block is sized by a bound. `totals()` are the true counts, in that block, and
/// `fitted(totals)` is the shape that they stand for.
template <class View>
concept SizedByBound = requires(View view, const std::uint32_t* totals) {
  view.totals();
  view.fitted(totals);
};

/// A view in which nearly all values are 0.
template <class View>
concept MostlyZero = View::is_mostly_zero;

/// Finished columns on the host, on the device or on both. Copies share the blocks.
template <class View>
class Mirrored {
 public:
  explicit Mirrored(HostBlock<View> host) : host_(std::make_shared<HostBlock<View>>(std::move(host))) {}
  explicit Mirrored(DeviceBlock<View> device)
      : device_(std::make_shared<DeviceBlock<View>>(std::move(device))), fetch_(Fetch::not_asked) {}

  bool is_on_host() const { return fetch_ == Fetch::arrived; }
  bool is_on_device() const { return device_ != nullptr; }

  const View& host() const {
    if (!is_on_host()) throw std::logic_error("a product is read on the host before it has been fetched");
    return host_->view();
  }

  /// Valid in the order of `stream`. Columns that are only on the host are uploaded first.
  const View& device(const Stream& stream) {
    if (!device_) device_ = std::make_shared<DeviceBlock<View>>(upload(*host_, stream));
    return device_->view();
  }

  /// Starts bringing the columns to the host, unless that has been done. If they take more than `room` bytes, only
  /// their lengths arrive, and the columns in a second step.
  void start_fetch(Push& push, std::size_t room = 0) {
    if (fetch_ != Fetch::not_asked) return;
    PushedBlock block = describe_block();
    const std::size_t most = HostBlock<View>::bytes_for(device_->view().shape);
    if (block.part_count != 0) block.room = SizedByBound<View> ? std::min(room, most) : most;
    pushed_ = std::make_shared<host_ptr<std::byte[]>>(
        make_host_unique<std::byte[]>(PushedBlock::header_bytes + block.room, push.memory()));
    block.to = pushed_->get();
    if (block.is_cleared) std::ranges::fill(span_of(*pushed_), std::byte{});
    push.add(block);
    fetch_ = Fetch::pushing;
  }

  void start_fetch(const Stream& stream) {
    Push push(stream, stream);
    start_fetch(push);
    push.queue();
  }

  /// Takes the next step of a fetch. Call it each time that the stream has finished. Returns the bytes that the columns
  /// take when that has just become known, and else 0.
  std::size_t continue_fetch(const Stream& stream) {
    if (fetch_ == Fetch::copying) {
      host_ = {download_, &download_->finish()};
      fetch_ = Fetch::arrived;
    }
    if (fetch_ != Fetch::pushing) return 0;
    const typename View::Shape shape = fitted(device_->view(), reinterpret_cast<const std::uint32_t*>(pushed_->get()));
    const std::size_t bytes = HostBlock<View>::bytes_for(shape);
    if (PushedBlock::header_bytes + bytes <= span_of(*pushed_).size()) {
      host_ = std::make_shared<HostBlock<View>>(shape, std::move(*pushed_), PushedBlock::header_bytes);
      fetch_ = Fetch::arrived;
    } else {
      download_ = std::make_shared<Download<View>>(*device_, shape, stream);
      fetch_ = Fetch::copying;
    }
    pushed_ = nullptr;
    return bytes;
  }

  /// All steps of a fetch, for a caller that may block.
  void fetch(const Stream& stream) {
    for (start_fetch(stream); !is_on_host(); continue_fetch(stream)) stream.synchronize();
  }

 private:
  enum class Fetch : std::uint8_t { not_asked, pushing, copying, arrived };
  using Totals = std::array<std::uint32_t, PushedBlock::most_totals>;

  static auto fitted(const View& view, [[maybe_unused]] const std::uint32_t* totals) {
    if constexpr (SizedByBound<View>) {
      return view.fitted(totals);
    } else {
      return view.shape;
    }
  }

  /// The lengths of the columns rise linearly with the totals, so a few trial totals tell the kernel all about them.
  /// A block of more columns than the kernel takes gets no parts, and so comes in the second step.
  PushedBlock describe_block() const {
    View view = device_->view();
    PushedBlock block{.is_cleared = MostlyZero<View>};
    if constexpr (SizedByBound<View>) {
      block.totals = view.totals().data();
      block.total_count = view.totals().size();
    }
    std::size_t columns = 0;
    view.for_each_column([&](const auto&, std::size_t, const ColumnInfo& = {}) { ++columns; });
    if (columns > block.parts.size()) return block;

    const auto for_each_length = [&](const Totals& totals, auto visit) {
      view.shape = fitted(view, totals.data());
      block.part_count = 0;
      view.for_each_column([&]<class T>(const Column<T>& column, std::size_t length, const ColumnInfo& = {}) {
        PushedBlock::Part& part = block.parts.at(block.part_count++);
        part.from = reinterpret_cast<const std::byte*>(column.data());
        visit(part, length * sizeof(T));
      });
    };
    for_each_length({}, [](PushedBlock::Part& part, std::size_t bytes) { part.bytes = bytes; });
    for (std::uint32_t k = 0; k < block.total_count; ++k) {
      Totals one{};
      one.at(k) = 1;
      for_each_length(one,
                      [k](PushedBlock::Part& part, std::size_t bytes) { part.bytes_each[k] = bytes - part.bytes; });
    }
    return block;
  }

  std::shared_ptr<const HostBlock<View>> host_;
  std::shared_ptr<const DeviceBlock<View>> device_;
  std::shared_ptr<host_ptr<std::byte[]>> pushed_;
  std::shared_ptr<Download<View>> download_;
  Fetch fetch_ = Fetch::arrived;
};

}  // namespace stripunpack
