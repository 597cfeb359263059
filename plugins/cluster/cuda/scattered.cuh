#pragma once

#include <cstdint>

#include "cuda_utils/kernel_attributes.hpp"
#include "cuda_utils/running_sums.cuh"
#include "dataformats/clusters.hpp"

namespace stripunpack::gpu {

/// Clusters and amplitudes in one word, so that one addition serves both.
struct Amounts {
  RunningSumsView::Value word;

  __device__ static Amounts of(std::uint32_t clusters, std::uint32_t amplitudes) {
    return {(RunningSumsView::Value{amplitudes} << 32U) | clusters};
  }
  __device__ std::uint32_t clusters() const { return static_cast<std::uint32_t>(word); }
  __device__ std::uint32_t amplitudes() const { return word >> 32U; }
};

/// A cluster within its tile.
struct TileCluster {
  std::uint32_t word;

  __device__ static TileCluster of(std::uint32_t first_key, std::uint32_t first_amplitude) {
    return {(first_amplitude << 16U) | first_key};
  }
  __device__ std::uint32_t first_key() const { return word & 0xFFFFU; }
  __device__ std::uint32_t first_amplitude() const { return word >> 16U; }
};

/// The clusters of all tiles, each tile's wherever it found room. Tiles count through all events.
struct Scattered {
  static constexpr std::uint32_t alignment = 4;  ///< of each tile's amplitudes

  RunningSumsView yields;  ///< the `Amounts` that each tile has made; the cursor hands out room
  Amounts* places;         ///< where each tile's room begins in the next two
  TileCluster* clusters;
  std::uint8_t* amplitudes;
};

/// Queues the copy into the order of the cabling, without gaps. `to` has the device's cabling.
void gather(const Scattered& from, const ClustersView& to, const Stream& stream);

KernelAttributes gather_attributes();

}  // namespace stripunpack::gpu
