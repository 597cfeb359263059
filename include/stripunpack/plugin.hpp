#pragma once

// A module of your own, for the pipelines of `stripunpack run`.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "errors.hpp"
#include "plugin_entry.hpp"
#include "result.hpp"

namespace stripunpack::api {

/// Binds the keys of a module's YAML section to variables. What a variable holds when it is declared is its default.
class Parameters {
 public:
  virtual void flag(const std::string& key, bool& value, const std::string& help) = 0;
  virtual void integer(const std::string& key, int& value, int least, int most, const std::string& help) = 0;
  virtual void real(const std::string& key, float& value, float least, float most, const std::string& help) = 0;
  virtual void text(const std::string& key, std::string& value, const std::string& help) = 0;

 protected:
  ~Parameters() = default;
};

/// One event's FED buffers, for the ids 50 to 489. Kernels take it by value, like the next two.
struct RawFeds {
  const std::uint32_t* places;  ///< for each FED, its offset in `bytes` and its size
  const std::uint8_t* bytes;

  STRIPUNPACK_HOST_DEVICE bool has(std::uint32_t fed) const { return size(fed) != 0xFFFFFFFF; }
  /// These are for a FED that the event has. Its bytes are aligned to 8.
  STRIPUNPACK_HOST_DEVICE const std::uint8_t* data(std::uint32_t fed) const { return bytes + places[2 * (fed - 50)]; }
  STRIPUNPACK_HOST_DEVICE std::uint32_t size(std::uint32_t fed) const { return places[(2 * (fed - 50)) + 1]; }
};

/// The conditions, in the order of the layout's channels.
struct Calibrations {
  Layout layout;
  const std::uint8_t* channel_pair;  ///< for each channel, its APV pair in the module
  const float* noise;                ///< 256 for each channel. The sign bit is set for a bad strip
  const float* weights;              ///< for each APV, 1 / gain
};

/// Columns to fill as `Clusters` describes them, for all events of a batch, one after another.
struct NewClusters {
  std::uint32_t* totals;          ///< the number of clusters, and of amplitudes
  std::uint32_t* module_offsets;  ///< events × modules + 1
  std::uint16_t* first_strip;
  std::uint32_t* amplitude_offsets;  ///< one more than clusters; each has 1 to 768 amplitudes
  std::uint8_t* amplitudes;
};

/// The events that share a launch. All that it gives lives until the module has produced.
class Batch {
 public:
  virtual std::span<const EventId> events() const = 0;
  /// The products of the module that the key `input` names. GPU work goes on their stream.
  virtual const Result& input() const = 0;
  /// Where they are: on the device if the module has kernels and the job a GPU, else on the host.
  virtual Memory memory() const = 0;
  /// Uninitialised memory from the job's pools, aligned to 256 bytes. With a GPU, host memory is pinned.
  virtual void* allocate(Memory memory, std::size_t bytes) = 0;

  // These three are in `memory()`.
  virtual RawFeds raw(std::size_t event) const = 0;
  /// Throws a `ConfigError` unless the job has conditions with noise.
  virtual Calibrations calibrations() const = 0;
  /// Room for the module's clusters, which later modules read as they do ours. It needs conditions too.
  virtual NewClusters put_clusters(std::uint32_t most_clusters, std::uint32_t most_amplitudes) = 0;

 protected:
  ~Batch() = default;
};

/// There is one object for the whole job. What it throws ends the job.
class Module {
 public:
  /// Runs when the batch's stream has finished: one at a time, and in input order. May be empty.
  using Produce = std::function<void()>;
  using Counts = std::map<std::string, std::uint64_t>;

  virtual ~Module() = default;

  /// Declares the keys other than `input`. It does nothing else, because it also serves `stripunpack info`.
  virtual void declare(Parameters& /*parameters*/) {}
  virtual bool has_kernels() const { return false; }
  /// If so, `acquire` must call `put_clusters`.
  virtual bool makes_clusters() const { return false; }
  /// Called before the first event, with the variables set.
  virtual void start() {}
  /// Queues GPU work without waiting for it, or does CPU work. Several threads call it at once.
  virtual Produce acquire(Batch& batch) = 0;
  /// Called after the last event. What it returns goes into the job's summary.
  virtual Counts finish(bool /*job_has_failed*/) { return {}; }
};

/// Offers a module as `type`. Call it in the function that STRIPUNPACK_PLUGIN names.
void add_module(Plugin& plugin, const std::string& type, const std::string& help,
                const std::function<std::unique_ptr<Module>()>& make);

}  // namespace stripunpack::api
