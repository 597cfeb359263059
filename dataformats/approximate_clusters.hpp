#pragma once

#include <cstddef>
#include <cstdint>

#include "dataformats/product.hpp"

namespace stripunpack {

/// A `position` counts tenths of a strip.
inline constexpr float positions_per_strip = 10;

/// What CMS's RAW' format keeps of each cluster, in the order of the clusters. Its two filter flags need the tracker's
/// geometry, and are not computed.
struct ApproximateClustersView {
  static constexpr const char* name = "ApproximateClusters";
  static const Description& description();
  struct Shape {
    std::uint32_t events;
    std::uint32_t modules;   ///< of one event
    std::uint32_t clusters;  ///< on the device a bound; the last offset is the true count
  };

  Shape shape;
  CablingView cabling;
  Column<std::uint32_t> module_offsets;
  Column<std::uint16_t> position;
  Column<std::uint8_t> width;
  Column<std::uint8_t> mean_charge;
  Column<std::uint8_t> saturated;

  template <class Visit>
  void for_each_column(Visit visit) {
    constexpr const char* row = "approximate cluster";
    visit(module_offsets, (std::size_t{shape.events} * shape.modules) + 1,
          {"module_offsets", "module", "where its approximate clusters begin", true});
    visit(position, shape.clusters, {"position", row, "the barycenter, in tenths of a strip; 0 without charge"});
    visit(width, shape.clusters, {"width", row, "the number of strips, modulo 256"});
    visit(mean_charge, shape.clusters, {"mean_charge", row, "the charge for each strip, rounded down"});
    visit(saturated, shape.clusters, {"saturated", row, "1 if three amplitudes in a row are 254 or 255"});
  }
  Column<std::uint32_t> totals() { return {module_offsets.end() - 1, 1}; }
  Shape fitted(const std::uint32_t* totals) const { return {shape.events, shape.modules, totals[0]}; }
};

using ApproximateClusters = Product<ApproximateClustersView>;

/// The clusters that approximate ones stand for. They are not `Clusters`: they may overlap, their first strips need not
/// rise, and their barycenter is stored and does not follow from their amplitudes.
struct RebuiltClustersView {
  static constexpr const char* name = "RebuiltClusters";
  static const Description& description();
  using Shape = ApproximateClustersView::Shape;

  Shape shape;
  CablingView cabling;
  Column<std::uint32_t> module_offsets;
  Column<std::uint16_t> first_strip;
  Column<std::uint8_t> size;
  Column<std::uint8_t> amplitude;
  Column<std::uint16_t> position;

  template <class Visit>
  void for_each_column(Visit visit) {
    constexpr const char* row = "rebuilt cluster";
    visit(module_offsets, (std::size_t{shape.events} * shape.modules) + 1,
          {"module_offsets", "module", "where its rebuilt clusters begin", true});
    visit(first_strip, shape.clusters, {"first_strip", row, "within the module"});
    visit(size, shape.clusters, {"size", row, "the number of strips"});
    visit(amplitude, shape.clusters, {"amplitude", row, "that of each of its strips"});
    visit(position, shape.clusters, {"position", row, "the barycenter, in tenths of a strip"});
  }
  Column<std::uint32_t> totals() { return {module_offsets.end() - 1, 1}; }
  Shape fitted(const std::uint32_t* totals) const { return {shape.events, shape.modules, totals[0]}; }

  Range of_module(std::uint32_t event, std::uint32_t module) const {
    return {module_offsets[(event * shape.modules) + module], module_offsets[(event * shape.modules) + module + 1]};
  }
  std::uint32_t charge(std::uint32_t cluster) const { return size[cluster] * amplitude[cluster]; }
  float barycenter(std::uint32_t cluster) const { return static_cast<float>(position[cluster]) / positions_per_strip; }
};

using RebuiltClusters = Product<RebuiltClustersView>;

}  // namespace stripunpack
