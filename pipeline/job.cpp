#include "pipeline/job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace stripunpack {

Backend Job::backend(std::optional<Backend> asked) const {
  if (asked == Backend::cuda && !resources_.context.has_gpu()) {
    if (!options_.backend) {
      throw DeviceError(fmt::format("{} asks for the cuda back end, but no GPU is usable", section_.name));
    }
    reject("backend", "a module can run on cuda only if options.backend is cuda or auto");
  }
  return asked.value_or(resources_.backend);
}

void Job::writes_file(std::string path) {
  require_other_file(path, ledger_.files_read, "an input");
  require_other_file(path, ledger_.files_written, "another output");
  ledger_.files_written.push_back(std::move(path));
}

std::optional<std::size_t> Job::find(std::string_view producer, std::string_view type) const {
  for (std::size_t i = 0; i < ledger_.products.size(); ++i) {
    if (ledger_.products[i].producer == producer && ledger_.products[i].type == type && producer != section_.name)
      return i;
  }
  return std::nullopt;
}

std::vector<std::string> Job::producers() const {
  std::vector<std::string> earlier;
  for (const ProductEntry& product : ledger_.products) {
    if (product.producer == section_.name) continue;
    if (earlier.empty() || earlier.back() != product.producer) earlier.push_back(product.producer);
  }
  return earlier;
}

void Job::require_producer(std::string_view key, std::string_view producer) const {
  const std::vector<std::string> earlier = producers();
  if (std::ranges::count(earlier, producer) != 0) return;
  if (producer.empty()) reject(key, fmt::format("{} is missing; it names one of {}", key, fmt::join(earlier, ", ")));
  reject(key, fmt::format("{}: nothing named '{}' has products before this module; {}", key, producer,
                          suggest(producer, earlier)));
}

std::size_t Job::require(std::string_view key, std::string_view producer, std::string_view type) const {
  if (const auto index = find(producer, type)) return *index;
  require_producer(key, producer);
  std::vector<std::string_view> made;
  for (const ProductEntry& product : ledger_.products) {
    if (product.producer == producer) made.emplace_back(product.type);
  }
  reject(key, fmt::format("{}: '{}' makes no {}, only {}", key, producer, type, fmt::join(made, ", ")));
}

}  // namespace stripunpack
