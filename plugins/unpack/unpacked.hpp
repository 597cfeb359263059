#pragma once

#include <algorithm>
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

struct Unpacked : Located {
  Digis digis;
};

/// Blocks for what the checks find out, and views to fill them through. On the host, the channels begin as `ok` and
/// without medians. All else is uninitialised.
template <Place Where>
class Findings {
 public:
  Findings(std::uint32_t events, bool with_medians, const Stream& stream) : status_({events}, stream) {
    if (with_medians) medians_.emplace(MediansView::Shape{events}, stream);
    if constexpr (Where == Place::host) {
      StatusView blank = status();
      std::ranges::fill(blank.channels, Reason::ok);
      MediansView none = medians();
      std::ranges::fill(none.apv0, MedianPair::none);
      std::ranges::fill(none.apv1, MedianPair::none);
    }
  }

  StatusView status() const { return status_.view(); }
  /// Its columns are empty if no medians are wanted.
  MediansView medians() const { return medians_ ? medians_->view() : MediansView{}; }

  Located finish(ColumnBlock<ChannelLocsView, Where> locs, const std::shared_ptr<const Cabling>& cabling) && {
    Located located{{std::move(locs), cabling}, {std::move(status_), cabling}, std::nullopt};
    if (medians_) located.medians.emplace(std::move(*medians_), cabling);
    return located;
  }

 private:
  ColumnBlock<StatusView, Where> status_;
  std::optional<ColumnBlock<MediansView, Where>> medians_;
};

}  // namespace stripunpack
