#pragma once

#include <memory>
#include <optional>

#include "dataformats/channel_locs.hpp"
#include "dataformats/raw_event.hpp"
#include "engine/backend.hpp"
#include "plugins/calibrate/cpu/team.hpp"
#include "plugins/calibrate/sums.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack::calibration {

/// Sums the virgin-raw channels of a pedestal run. It knows nothing of the pipeline. On `cuda` the sums stay on the
/// device until they are asked for.
class Calibrator {
 public:
  /// On `cpu`, that many `threads` share the rows.
  Calibrator(Backend backend, const UnpackConfig& reading, std::shared_ptr<const Cabling> cabling, unsigned threads,
             const Stream& stream);

  const std::shared_ptr<const Cabling>& cabling() const { return cabling_; }
  /// Give the batches one at a time and in order, each with its own stream.
  void add(RawEvent& raw, ChannelLocs& locs, const Stream& stream);
  /// On the host. Nothing can be added afterwards.
  const SumsView& finish();

 private:
  Backend backend_;
  UnpackConfig reading_;
  std::shared_ptr<const Cabling> cabling_;
  unsigned threads_;
  Stream stream_;
  Mirrored<SumsView> sums_;
  Mirrored<HeldView> held_;
  std::optional<Team> team_;
};

}  // namespace stripunpack::calibration
