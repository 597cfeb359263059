#pragma once

#include <deque>
#include <vector>

#include "engine/component.hpp"

namespace stripunpack {

/// The last module of every pipeline. It counts the digis and clusters of each product, for the summary. What stays on
/// the device is counted there.
class ProductCounts final : public Module {
 public:
  void start(Job& job) override;
  ModuleInstance make_instance(const Stream& stream) override;
  /// Adds the counts of the products of the module that the `report` is of.
  void add_to(Report& report) const;

 private:
  /// A stream's sums, with one for each product.
  struct Sums {
    Stream stream;
    std::vector<std::uint64_t> on_host;
    device_ptr<std::uint64_t[]> on_device;
  };

  void count(Batch& batch, Sums& sums) const;

  std::vector<ProductEntry> products_;
  std::deque<Sums> sums_;
};

}  // namespace stripunpack
