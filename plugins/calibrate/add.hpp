#pragma once

#include "cuda_utils/kernel_attributes.hpp"
#include "dataformats/channel_locs.hpp"
#include "dataformats/raw_event.hpp"
#include "plugins/calibrate/sums.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack::calibration {

/// A batch, and the sums that it is added to. The views are all on the host or all on the device.
struct Addition {
  RawEventView raw;
  ChannelLocsView locs;
  SumsView sums;
  HeldView held;
  UnpackConfig reading;
  // `cpu` adds only this one of so many parts of the rows.
  unsigned part;
  unsigned parts;
};

// Each returns when the batch has been added.
void add_on_reference(const Addition& addition, const Stream& stream);
void add_on_cpu(const Addition& addition, const Stream& stream);
void add_on_gpu(const Addition& addition, const Stream& stream);

KernelAttributes add_attributes();

}  // namespace stripunpack::calibration
