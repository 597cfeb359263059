#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "engine/engine.hpp"
#include "engine/parameters.hpp"

namespace stripunpack {

/// The `options` of a pipeline.
struct Options {
  std::optional<Backend> backend;
  int device = 0;
  std::optional<unsigned> streams;
  std::optional<unsigned> threads;
  std::optional<unsigned> events_per_launch;
  std::uint64_t skip = 0;
  std::optional<std::uint64_t> events;
  std::string summary;
  std::optional<std::size_t> host_memory_mib;
  std::optional<std::size_t> device_memory_mib;
  bool caching = true;
  std::optional<std::uint8_t> poison;

  void declare(Parameters& parameters);
  /// Throws a `ConfigError` for an unknown key or a wrong value.
  static Options read(const Section& section);
};

/// How many events share a launch.
struct Batching {
  /// Empty on a GPU by default. Then a batch is made large enough for its copy to run at nearly the speed of PCIe,
  /// and no larger, so that the memory in use does not grow with the events.
  std::optional<unsigned> events_per_launch;
  /// The modules that make products. Each takes memory in proportion to the batch, so they divide its default size.
  unsigned makers = 0;

  std::uint64_t most_bytes() const;
  unsigned events_for(double bytes_per_event) const;
};

/// What a job runs on, once every `auto` and every default has been decided.
struct Resources {
  std::unique_ptr<Engine> engine;
  unsigned streams;
  unsigned threads;
  Batching batching;
};

/// Throws a `DeviceError` if `cuda` is asked for and cannot be used. For `auto`, the log says what was chosen and why.
Resources open_resources(const Options& options);

}  // namespace stripunpack
