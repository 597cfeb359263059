#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/batch.hpp"
#include "pipeline/config.hpp"
#include "pipeline/options.hpp"

namespace stripunpack {

class Component;

/// A product that a component reads, and where it must be by then.
struct Need {
  std::size_t index;
  Place place;
};

/// The products of a pipeline. Each is known by the name of its producer and the name of its type.
struct ProductEntry {
  std::string producer;
  std::string type;
};

/// What the components of a pipeline share while they start.
struct JobLedger {
  std::string configuration;
  std::vector<ProductEntry> products;
  std::vector<std::string> files_read;
  std::vector<std::string> files_written;
};

/// What a component sees of its pipeline while it starts.
class Job {
 public:
  Job(const Section& section, const Options& options, const Resources& resources, JobLedger& ledger,
      Component* conditions)
      : section_(section), options_(options), resources_(resources), ledger_(ledger), conditions_(conditions) {}

  const std::string& name() const { return section_.name; }
  const Batching& batching() const { return resources_.batching; }
  /// The whole pipeline as YAML.
  const std::string& configuration() const { return ledger_.configuration; }
  unsigned threads() const { return resources_.threads; }
  const Context& context() const { return resources_.context; }
  /// The component of the `conditions` section, or null.
  Component* conditions() const { return conditions_; }
  /// The back end that a module has `asked` for, or else the job's.
  Backend backend(std::optional<Backend> asked) const;

  template <class T>
  Token<T> produces() {
    ledger_.products.push_back({section_.name, T::name});
    return {ledger_.products.size() - 1};
  }

  /// The names of the earlier components that have products, in order.
  std::vector<std::string> producers() const;
  /// Whether an earlier component named `producer` makes a `T`.
  template <class T>
  bool offers(std::string_view producer) const {
    return find(producer, T::name).has_value();
  }

  /// Reads the `T` of `producer`, which is the value of the parameter `key`. With `Place::host`, the pipeline has
  /// fetched it before this component runs.
  template <class T>
  Token<T> consumes(std::string_view key, std::string_view producer, Place place) {
    needs_.push_back({require(key, producer, T::name), place});
    return {needs_.back().index};
  }

  /// Keeps the components after this one from replacing the file.
  void reads_file(std::string path) { ledger_.files_read.push_back(std::move(path)); }
  /// Throws a `ConfigError` if the job also reads the file, or writes it already.
  void writes_file(std::string path);

  /// Throws a `ConfigError` unless `producer` names an earlier component with products.
  void require_producer(std::string_view key, std::string_view producer) const;
  /// Throws a `ConfigError` that points at the parameter `key` in the configuration.
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const { section_.reject(key, problem); }

  const std::vector<Need>& needs() const { return needs_; }

 private:
  std::optional<std::size_t> find(std::string_view producer, std::string_view type) const;
  std::size_t require(std::string_view key, std::string_view producer, std::string_view type) const;

  const Section& section_;
  const Options& options_;
  const Resources& resources_;
  JobLedger& ledger_;
  Component* conditions_;
  std::vector<Need> needs_;
};

}  // namespace stripunpack
