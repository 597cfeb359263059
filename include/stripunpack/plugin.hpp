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
