#include "api/products.hpp"

#include <fmt/core.h>

namespace stripunpack {

ResultInput::ResultInput(Job& job, std::string_view key, std::string_view producer, Place place) : place_(place) {
  job.require_producer(key, producer);
  const auto consume = [&]<class T>(std::optional<Token<T>>& token) {
    if (job.offers<T>(producer)) token = job.consumes<T>(key, producer, place);
  };
  consume(digis_);
  consume(clusters_);
  consume(status_);
  if (!digis_ && !clusters_) job.reject(key, fmt::format("{}: '{}' makes neither Digis nor Clusters", key, producer));
}

api::Result ResultInput::read(Batch& batch) const {
  auto products = std::make_shared<Products>(batch.stream(), batch.events.size());
  if (digis_) products->digis = batch.get(*digis_);
  if (clusters_) products->clusters = batch.get(*clusters_);
  if (status_) products->status = batch.get(*status_);
  products->is_on_host = place_ == Place::host;
  products->is_on_device = place_ == Place::device;
  if (products->is_on_device) products->for_each_product([&](auto& product) { product.device(batch.stream()); });
  return api::Result(std::move(products));
}

}  // namespace stripunpack
