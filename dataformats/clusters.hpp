#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cuda_utils/narrowed_offsets.hpp"
#include "dataformats/product.hpp"

namespace stripunpack {

/// Clusters without gaps, by event, detid and strip. Each is a first strip and one amplitude for each of its strips.
///
/// Charge and barycenter are computed on request, because every stored byte may have to cross PCIe.
struct ClustersView {
  static constexpr const char* name = "Clusters";
  static const Description& description();
  struct Shape {
    std::uint32_t events;
    std::uint32_t modules;   ///< of one event
    std::uint32_t clusters;  ///< on the device a bound, like the next
    std::uint32_t amplitudes;
  };

  Shape shape;
  CablingView cabling;
  Column<std::uint32_t> counts;  ///< the true numbers of clusters and of amplitudes
  SlowOffsets module_offsets;
  Column<std::uint16_t> first_strip;
  SlowOffsets amplitude_offsets;
  Column<std::uint8_t> amplitudes;
  // A module has no more clusters, and a cluster no more amplitudes, than a module has strips.
  static_assert(max_strips_per_module <= SlowOffsets::largest_step);

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(counts, 2);
    visit(module_offsets, (std::size_t{shape.events} * shape.modules) + 1,
          {"module_offsets", "module", "where its clusters begin", true});
    visit(first_strip, shape.clusters, {"first_strip", "cluster", "within the module"});
    visit(amplitude_offsets, std::size_t{shape.clusters} + 1,
          {"amplitude_offsets", "cluster", "where its amplitudes begin, one for each strip", true});
    visit(amplitudes, shape.amplitudes,
          {.name = "amplitudes", .row = "amplitude", .meaning = "ADC counts after the gain", .stored_as = "adc"});
  }
  Column<std::uint32_t> totals() const { return counts; }
  Shape fitted(const std::uint32_t* totals) const { return {shape.events, shape.modules, totals[0], totals[1]}; }

  /// One event as a batch of one. Its offsets still point into the columns of the whole batch.
  STRIPUNPACK_HD ClustersView single(std::uint32_t event) const {
    ClustersView view = *this;
    view.shape.events = 1;
    view.module_offsets = module_offsets.slice(event * shape.modules, shape.modules + 1);
    return view;
  }
  STRIPUNPACK_HD Range of_module(std::uint32_t event, std::uint32_t module) const {
    return {module_offsets[(event * shape.modules) + module], module_offsets[(event * shape.modules) + module + 1]};
  }
  STRIPUNPACK_HD Range of_event(std::uint32_t event) const {
    return {module_offsets[event * shape.modules], module_offsets[(event + 1) * shape.modules]};
  }
  STRIPUNPACK_HD Range amplitudes_of(std::uint32_t cluster) const {
    return {amplitude_offsets[cluster], amplitude_offsets[cluster + 1]};
  }

  STRIPUNPACK_HD std::uint32_t charge(std::uint32_t cluster) const {
    const Range range = amplitudes_of(cluster);
    std::uint32_t sum = 0;
    for (std::uint32_t i = range.begin; i < range.end; ++i) sum += amplitudes[i];
    return sum;
  }

  /// In strips; the middle of strip 0 is 0.5. A cluster without charge has none, and gives NaN.
  STRIPUNPACK_HD float barycenter(std::uint32_t cluster) const {
    const Range range = amplitudes_of(cluster);
    std::uint32_t moment = 0;
    for (std::uint32_t i = range.begin; i < range.end; ++i) moment += amplitudes[i] * (i - range.begin);
    return barycenter(cluster, moment, charge(cluster));
  }

  /// The same from its sums. In `moment` each amplitude is weighted by its place in the cluster.
  STRIPUNPACK_HD float barycenter(std::uint32_t cluster, std::uint32_t moment, std::uint32_t charge) const {
    const float within = static_cast<float>(moment) / static_cast<float>(charge);
    return static_cast<float>(first_strip[cluster]) + within + 0.5F;
  }
};

using Clusters = Product<ClustersView>;

/// What `ClustersView` computes for one cluster, for as many as `charges` holds, from the first on.
void measure_clusters(const ClustersView& clusters, std::span<std::uint32_t> charges, float* barycenters);

}  // namespace stripunpack
