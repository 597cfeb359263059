#pragma once

#include "dataformats/description.hpp"

namespace stripunpack {

/// The tables `clusters` and `amplitudes` on the GPU; see `TableType::on_device`. Only builds with CUDA define them.
void lay_out_clusters(const AnyView& view, const Table& table, DeviceTable& laid_out);
void lay_out_amplitudes(const AnyView& view, const Table& table, DeviceTable& laid_out);

}  // namespace stripunpack
