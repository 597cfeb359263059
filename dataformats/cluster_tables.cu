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

void note_ends(const ClustersView& clusters, bool of_amplitudes, const DeviceTable& table) {
  launch(ends_kernel, {divide_up(clusters.shape.events, block_threads), block_threads}, table.stream(), clusters,
         of_amplitudes, table.ends());
}

template <class T>
device_ptr<T[]> room_if(bool is_wanted, const DeviceTable& table) {
  return is_wanted ? make_device_unique<T[]>(table.most_rows(), table.stream()) : nullptr;
}

}  // namespace

void lay_out_clusters(const AnyView& view, const Table& table, DeviceTable& laid_out) {
  const auto& clusters = std::any_cast<const ClustersView&>(view.typed);
  const auto detid = room_if<std::uint32_t>(table.wants("detid"), laid_out);
  const auto size = room_if<std::uint16_t>(table.wants("size"), laid_out);
  const auto charge = room_if<std::uint32_t>(table.wants("charge"), laid_out);
  const auto barycenter = room_if<float>(table.wants("barycenter"), laid_out);
  measure_on_device(clusters, {laid_out.most_rows(), detid.get(), size.get(), charge.get(), barycenter.get()}, nullptr,
                    laid_out.stream());

  note_ends(clusters, false, laid_out);
  laid_out.fetch("detid", detid.get());
  laid_out.fetch("first_strip", table.wants("first_strip") ? clusters.first_strip.data() : nullptr);
  laid_out.fetch("size", size.get());
  laid_out.fetch("charge", charge.get());
  laid_out.fetch("barycenter", barycenter.get());
}

void lay_out_amplitudes(const AnyView& view, const Table& table, DeviceTable& laid_out) {
  const auto& clusters = std::any_cast<const ClustersView&>(view.typed);
  note_ends(clusters, true, laid_out);
  laid_out.fetch("adc", table.wants("adc") ? clusters.amplitudes.data() : nullptr);
}

}  // namespace stripunpack
