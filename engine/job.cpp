#include "engine/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/component.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace stripunpack {

Backend Job::backend(std::optional<Backend> asked) {
  if (asked && place_of(*asked) == Place::device && !context().has_gpu()) {
    if (!state_.engine.choice().empty())
      throw DeviceError(name() + " asks for the cuda back end, but no GPU is usable");
    reject("backend", "a module can run on cuda only if options.backend is cuda or auto");
  }
  const Backend chosen = asked.value_or(state_.engine.backend());
  if (chosen != Backend::reference) return chosen;
  auto& recipes = state_.reference_recipes;
  std::set<std::string> parts{section_.type};
  for (const Setting& setting : section_.settings) {
    const std::string& value = setting.values.front();
    if (setting.key != "backend")
      parts.insert(setting.key + '=' + (setting.key == "input" && recipes.contains(value) ? recipes[value] : value));
  }
  recipes[name()] = fmt::format("({})", fmt::join(parts, " "));
  return chosen;
}

void Job::require_noise() const {
  if (!has_conditions()) reject("", "cabling and noise are needed; give --conditions, or a `conditions` section");
  if (const auto conditions = state_.conditions->for_all_runs()) conditions->require_noise();
}

void Job::writes_file(std::string path) {
  require_other_file(path, state_.files_read, "an input");
  require_other_file(path, state_.files_written, "another output");
  state_.files_written.push_back(std::move(path));
}

const ProductEntry* Job::find(std::string_view producer, std::string_view type) const {
  for (const ProductEntry& product : state_.products) {
    if (product.producer == producer && product.type == type && producer != name()) return &product;
  }
  return nullptr;
}

std::vector<std::string> Job::producers() const {
  std::vector<std::string> earlier;
  for (const ProductEntry& product : state_.products) {
    if (product.producer == name()) continue;
    if (earlier.empty() || earlier.back() != product.producer) earlier.push_back(product.producer);
  }
  return earlier;
}

std::vector<ProductEntry> Job::products_of(std::string_view key, std::string_view producer) const {
  if (const std::vector<std::string> earlier = producers(); std::ranges::count(earlier, producer) == 0) {
    if (producer.empty()) reject(key, fmt::format("{} is missing; it names one of {}", key, fmt::join(earlier, ", ")));
    reject(key, fmt::format("{}: nothing named '{}' has products before this module; {}", key, producer,
                            suggest(producer, earlier)));
  }
  std::vector<ProductEntry> products;
  std::ranges::copy_if(state_.products, std::back_inserter(products), [&](const ProductEntry& product) {
    return product.producer == producer && product.description != nullptr;
  });
  return products;
}

std::size_t Job::consumes(const ProductEntry& product, Place place) {
  needs_.push_back({product.index, place});
  if (place == Place::host) state_.host_products.insert(product.index);
  return product.index;
}

std::size_t Job::consumes(std::string_view key, std::string_view producer, std::string_view type, Place place) {
  if (const ProductEntry* product = find(producer, type)) return consumes(*product, place);
  std::vector<std::string_view> made;
  for (const ProductEntry& product : products_of(key, producer)) made.push_back(product.type);
  reject(key, fmt::format("{}: '{}' makes no {}{}{}", key, producer, type, made.empty() ? "" : ", only ",
                          fmt::join(made, ", ")));
}

std::vector<ProductEntry> Job::consumes_all(std::string_view key, std::string_view producer, Place place) {
  std::vector<ProductEntry> products = products_of(key, producer);
  if (products.empty()) reject(key, fmt::format("{}: '{}' makes no results, such as Digis or Clusters", key, producer));
  for (const ProductEntry& product : products) consumes(product, place);
  return products;
}

}  // namespace stripunpack
