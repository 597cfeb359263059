#pragma once

#include "dataformats/description.hpp"

namespace stripunpack {

/// The tables `clusters` and `amplitudes` on the GPU; see `TableType::on_device`. Only builds with CUDA define them.
DeviceTable lay_out_clusters(const AnyView& view, std::uint32_t most_rows, const Table& table, const Stream& stream);
DeviceTable lay_out_amplitudes(const AnyView& view, std::uint32_t most_rows, const Table& table, const Stream& stream);

}  // namespace stripunpack
