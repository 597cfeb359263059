#include <algorithm>

#include "cuda_utils/launch.cuh"
#include "dataformats/cluster_tables.hpp"
#include "dataformats/measure_on_device.hpp"

namespace stripunpack {
namespace {

constexpr unsigned block_threads = 128;

/// A thread for each event.
__global__ void ends_kernel(const ClustersView clusters, bool of_amplitudes, std::uint32_t* ends) {
  const std::uint32_t event = (blockIdx.x * block_threads) + threadIdx.x;
  if (event >= clusters.shape.events) return;
  const std::uint32_t end = clusters.of_event(event).end;
  ends[event] = of_amplitudes ? clusters.amplitude_offsets[end] : end;
}

DeviceTable with_ends(const ClustersView& clusters, bool of_amplitudes, std::uint32_t rows, const Stream& stream) {
  DeviceTable table(clusters.shape.events, rows, stream);
  launch(ends_kernel, {divide_up(clusters.shape.events, block_threads), block_threads}, stream, clusters, of_amplitudes,
         table.ends());
  return table;
}

template <class T>
device_ptr<T[]> room_if(bool is_wanted, std::uint32_t rows, const Stream& stream) {
  return is_wanted ? make_device_unique<T[]>(rows, stream) : nullptr;
}

}  // namespace

DeviceTable lay_out_clusters(const AnyView& view, std::uint32_t most_rows, const Table& table, const Stream& stream) {
  const auto& clusters = std::any_cast<const ClustersView&>(view.typed);
  const std::uint32_t rows = std::min(most_rows, clusters.shape.clusters);
  const auto detid = room_if<std::uint32_t>(table.wants("detid"), rows, stream);
  const auto size = room_if<std::uint16_t>(table.wants("size"), rows, stream);
  const auto charge = room_if<std::uint32_t>(table.wants("charge"), rows, stream);
  const auto barycenter = room_if<float>(table.wants("barycenter"), rows, stream);
  measure_on_device(clusters, {rows, detid.get(), size.get(), charge.get(), barycenter.get()}, nullptr, stream);

  DeviceTable laid_out = with_ends(clusters, false, rows, stream);
  laid_out.fetch("detid", detid.get());
  laid_out.fetch("first_strip", table.wants("first_strip") ? clusters.first_strip.data() : nullptr);
  laid_out.fetch("size", size.get());
  laid_out.fetch("charge", charge.get());
  laid_out.fetch("barycenter", barycenter.get());
  return laid_out;
}

DeviceTable lay_out_amplitudes(const AnyView& view, std::uint32_t most_rows, const Table& table, const Stream& stream) {
  const auto& clusters = std::any_cast<const ClustersView&>(view.typed);
  DeviceTable laid_out = with_ends(clusters, true, std::min(most_rows, clusters.shape.amplitudes), stream);
  laid_out.fetch("adc", table.wants("adc") ? clusters.amplitudes.data() : nullptr);
  return laid_out;
}

}  // namespace stripunpack
