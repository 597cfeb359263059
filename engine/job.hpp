#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/batch.hpp"
#include "engine/engine.hpp"
#include "engine/section.hpp"

namespace stripunpack {

class ConditionsStore;

/// A product that a component reads, and where it must be by then.
struct Need {
  std::size_t index;
  Place place;
};

/// A product of a job. It is known by the name of its producer and the name of its type.
struct ProductEntry {
  std::size_t index;
  std::string producer;
  std::string_view type;
  const Description* description;  ///< null if users do not see it
};

/// What the components of a job share.
struct JobState {
  Engine& engine;
  ConditionsStore* conditions = nullptr;
  std::string configuration;  ///< the whole pipeline as YAML
  unsigned threads = 1;
  bool is_embedded = false;  ///< in a host program, which gets no log
  std::vector<std::string> files_read;
  std::vector<std::string> files_written;
  std::vector<ProductEntry> products;
  /// The indices of the products that anything reads on the host.
  std::set<std::size_t> host_products;
  /// For each module on the reference back end, a text that is equal for modules that do the very same.
  std::map<std::string, std::string> reference_recipes;
};

/// What a component sees of its job while it starts.
class Job {
 public:
  Job(const Section& section, JobState& state) : section_(section), state_(state) {}

  const std::string& name() const { return section_.name; }
  const JobState& state() const { return state_; }
  const Context& context() const { return state_.engine.context(); }
  /// The back end that a module has `asked` for, or else the job's.
  Backend backend(std::optional<Backend> asked);
  bool has_conditions() const { return state_.conditions != nullptr; }
  /// Throws a `ConfigError` if it is plain before the first event that there is no noise.
  void require_noise() const;

  template <class T>
  Token<T> produces() {
    ProductEntry& entry = state_.products.emplace_back(ProductEntry{state_.products.size(), name(), T::name});
    if constexpr (Described<T>) entry.description = &T::view_type::description();
    return {entry.index};
  }

  /// The names of the earlier components that have products, in order.
  std::vector<std::string> producers() const;
  /// Whether an earlier component named `producer` makes a `T`.
  template <class T>
  bool offers(std::string_view producer) const {
    return find(producer, T::name) != nullptr;
  }
  /// The described products of `producer`, which is the value of the parameter `key`.
  std::vector<ProductEntry> products_of(std::string_view key, std::string_view producer) const;

  /// With `Place::host`, the product has been fetched before this component runs.
  std::size_t consumes(const ProductEntry& product, Place place);
  /// Reads the product of that `type` of `producer`, which is the value of the parameter `key`.
  std::size_t consumes(std::string_view key, std::string_view producer, std::string_view type, Place place);
  template <class T>
  Token<T> consumes(std::string_view key, std::string_view producer, Place place) {
    return {consumes(key, producer, T::name, place)};
  }
  /// Reads all of `products_of`. Throws a `ConfigError` if there are none.
  std::vector<ProductEntry> consumes_all(std::string_view key, std::string_view producer, Place place);

  /// Keeps the components after this one from replacing the file.
  void reads_file(std::string path) { state_.files_read.push_back(std::move(path)); }
  /// Throws a `ConfigError` if the job also reads the file, or writes it already.
  void writes_file(std::string path);

  /// Throws a `ConfigError` that points at the parameter `key` in the configuration.
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const { section_.reject(key, problem); }

  const std::vector<Need>& needs() const { return needs_; }

 private:
  const ProductEntry* find(std::string_view producer, std::string_view type) const;

  const Section& section_;
  JobState& state_;
  std::vector<Need> needs_;
};

}  // namespace stripunpack
