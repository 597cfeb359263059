#pragma once

#include <optional>

#include "dataformats/channel_locs.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/medians.hpp"
#include "dataformats/status.hpp"

namespace stripunpack {

/// The result of finding and checking the channels.
struct Located {
  ChannelLocs locs;
  Status status;
  std::optional<Medians> medians;  ///< if the configuration asks for them
};

struct Unpacked {
  Digis digis;
  Status status;
  std::optional<Medians> medians;
};

/// Uninitialised blocks for what the checks find out, and views to fill them through.
template <Place Where>
class Findings {
 public:
  Findings(std::uint32_t events, bool with_medians, const Stream& stream) : status_({events}, stream) {
    if (with_medians) medians_.emplace(MediansView::Shape{events}, stream);
  }

  StatusView status() const { return status_.view(); }
  /// Its column is empty if no medians are wanted.
  MediansView medians() const { return medians_ ? medians_->view() : MediansView{}; }

  /// `Result` is `Located` or `Unpacked`, and `block` becomes its first member.
  template <class Result, class Block>
  Result finish(Block block, const std::shared_ptr<const Cabling>& cabling) && {
    Result result{{std::move(block), cabling}, {std::move(status_), cabling}, std::nullopt};
    if (medians_) result.medians.emplace(std::move(*medians_), cabling);
    return result;
  }

 private:
  ColumnBlock<StatusView, Where> status_;
  std::optional<ColumnBlock<MediansView, Where>> medians_;
};

}  // namespace stripunpack
