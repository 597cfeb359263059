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
struct alignas(4) TileCluster {
  std::uint16_t first_key;
  std::uint16_t first_amplitude;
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
