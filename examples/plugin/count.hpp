#pragma once

#include <stripunpack/plugin.hpp>

#include <cstdint>

namespace api = stripunpack::api;

/// Heavy clusters, and their charge.
struct Tally {
  unsigned clusters = 0;
  unsigned charge = 0;
};

/// An event has a tally for each value of a detid's subdetector field.
inline constexpr unsigned subdetectors = 8;

STRIPUNPACK_HOST_DEVICE inline unsigned subdetector_of(std::uint32_t detid) { return (detid >> 25U) % subdetectors; }

STRIPUNPACK_HOST_DEVICE inline Tally count_module(const api::Clusters& clusters, std::uint32_t module,
                                                  unsigned least_charge) {
  Tally tally;
  for (auto cluster = clusters.module_offsets[module]; cluster < clusters.module_offsets[module + 1]; ++cluster) {
    unsigned charge = 0;
    for (auto i = clusters.amplitude_offsets[cluster]; i < clusters.amplitude_offsets[cluster + 1]; ++i) {
      charge += clusters.amplitudes[i];
    }
    if (charge >= least_charge) tally = {tally.clusters + 1, tally.charge + charge};
  }
  return tally;
}

/// Queues the count of a batch on the GPU, and its copy to `tallies`.
void count_on_gpu(api::Batch& batch, unsigned least_charge, Tally* tallies);
