#include "pipeline/product_counts.hpp"

#include <algorithm>

#include "cuda_utils/copy.hpp"

namespace stripunpack {

void ProductCounts::start(Job& job) {
  std::ranges::copy_if(job.state().products, std::back_inserter(products_), [](const ProductEntry& product) {
    return product.description != nullptr && product.description->no_events.levels.front().offsets;
  });
}

ModuleInstance ProductCounts::make_instance(const Stream& stream) {
  Sums& sums = sums_.emplace_back(Sums{stream, std::vector<std::uint64_t>(products_.size())});
  if (products_.empty()) return {};
  if (stream.has_gpu()) {
    sums.on_device = make_device_unique<std::uint64_t[]>(products_.size(), stream);
    zero(span_of(sums.on_device), stream);
  }
  return {[this, &sums](Batch& batch) { count(batch, sums); }};
}

/// The last offset of a product's channels or modules is the number of its digis or clusters.
void ProductCounts::count(Batch& batch, Sums& sums) const {
  for (std::size_t i = 0; i < products_.size(); ++i) {
    const auto product = batch.share(products_[i].index);
    if (!product) continue;
    const AnyView view = product->view(product->is_on_host() ? Place::host : Place::device, batch.stream());
    const AnyColumn& offsets = *view.levels.front().offsets;
    const std::uint32_t* const last = std::get<const std::uint32_t*>(offsets.data) + offsets.size - 1;
    if (product->is_on_host()) {
      sums.on_host[i] += *last;
    } else {
      batch.stream().timeline()->add_at_mark(sums.on_device.get() + i, last);
    }
  }
}

void ProductCounts::add_to(Report& report) const {
  for (std::size_t i = 0; i < products_.size(); ++i) {
    if (products_[i].producer != report.name) continue;
    std::uint64_t total = 0;
    for (const Sums& sums : sums_) {
      total += sums.on_host[i];
      if (!sums.on_device) continue;
      const auto copy = make_host_unique<std::uint64_t[]>(products_.size(), sums.stream);
      download(span_of(copy), span_of(sums.on_device), products_.size(), sums.stream);
      sums.stream.synchronize();
      total += copy[i];
    }
    report.add(products_[i].description->counted, total);
  }
}

}  // namespace stripunpack
