#pragma once

// Unpacking and clustering inside another program. What is thrown, or given to a callback, is in errors.hpp.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "errors.hpp"
#include "result.hpp"

namespace stripunpack::api {

struct ContextOptions {
  /// reference, cpu, cuda, or auto: cuda if a GPU is usable, else cpu.
  std::string backend = "auto";
  int device = 0;
  /// Limits of the two memory pools.
  std::optional<std::size_t> host_bytes;
  std::optional<std::size_t> device_bytes;
};

/// A back end with its memory pools. With a GPU it has one thread, which watches the calls in flight and otherwise
/// sleeps. Copies refer to the same context, and any thread may use it.
class Context {
 public:
  explicit Context(const ContextOptions& options = {});

  /// Never "auto".
  std::string_view backend() const;
  bool has_gpu() const { return backend() == "cuda"; }

  struct State;

 private:
  friend class Conditions;
  friend class Processor;
  std::shared_ptr<State> state_;
};

/// Cabling and calibrations, with a row for each cabled channel in any order. A quantity that is not known is empty.
struct Tables {
  struct Connection {
    std::uint32_t fed;
    std::uint32_t channel;
    std::uint32_t detid;
    std::uint32_t pair;
  };

  std::span<const Connection> connections;
  std::span<const float> noise;                ///< 256 a row, in ADC counts; clustering needs it
  std::span<const float> gain;                 ///< 2 a row
  std::span<const std::uint8_t> bad;           ///< 256 a row; not 0 for a bad strip
  std::span<const std::uint16_t> pedestals;    ///< 256 a row
  std::span<const std::uint32_t> bad_modules;  ///< detids
};

/// All that is bad. What is not cabled is passed over, and ranges may overlap.
struct Quality {
  struct Strips {
    std::uint32_t detid;
    std::uint32_t first;  ///< within the module
    std::uint32_t count;
  };

  std::vector<Strips> bad_strips;          ///< fastest in the order of the detids
  std::vector<std::uint32_t> bad_modules;  ///< detids
};

/// The modules that are listed, and all that have a channel on a listed FED. Ids without cabling are passed over.
struct Region {
  std::vector<std::uint32_t> feds;
  std::vector<std::uint32_t> detids;
};

/// What one FED has sent. Those of other detectors are passed over, and of a FED that is given twice the first counts.
struct Fed {
  std::int64_t id;
  std::span<const std::uint8_t> bytes;
};

/// Immutable, and shared by all processors of a context. Making one waits for its upload. Copies are cheap.
class Conditions {
 public:
  /// From any file that `--conditions` takes. It is not in the library stripunpack::embed.
  Conditions(const Context& context, const std::string& path);
  Conditions(const Context& context, const Tables& tables);

  /// The same conditions with these bad strips and modules instead of their own. It is fast, as it shares all else and
  /// reuses the memory of conditions that it has made before and that have been dropped.
  Conditions with_quality(const Quality& quality) const;

  /// The conditions of a region alone. A call that is given them reads only the region's FEDs, and its result has
  /// only the region's modules. Throws a `ConfigError` if there are none.
  Conditions only(const Region& region) const;

  /// The check of the cabling that a job over files makes, and a call does not. Gives nothing for an event without
  /// hits, and else a text that names the channels with hits that are not cabled, which is empty for none and for a
  /// region. Unless `may_be_partial`, it throws a `ConfigError` if they are many.
  std::optional<std::string> check_cabling(std::span<const Fed> event, bool may_be_partial = false,
                                           bool legacy = false) const;

  struct State;

 private:
  friend class Processor;
  explicit Conditions(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
};

/// Parameters, with the keys and values that they have in a pipeline: {{"preset", "hlt"}, {"max_holes", "1"}}.
using Settings = std::map<std::string, std::string>;

/// What a processor does: `unpack` gives digis; `cluster` alone is the trigger's chain; both are the offline chain.
struct Steps {
  std::optional<Settings> unpack;
  std::optional<Settings> cluster;
  /// With `unpack`: the product "suppressed", of raw modes. With {{"hybrid", "true"}} it is of all modes, and is what
  /// `cluster` takes.
  std::optional<Settings> suppress;
  std::optional<Settings> approximate;  ///< with `cluster`: the product "approximate_clusters"
  std::optional<Settings> rebuild;      ///< with `approximate`: the product "rebuilt_clusters"
  std::optional<Settings> pack;         ///< with `suppress`: the product "packed_feds"
};

struct Request {
  /// Clustering needs them. They may differ from call to call, and are kept alive until the callback.
  std::optional<Conditions> conditions;
  /// Without one, the processor uses its own. It must outlive the processor and its results.
  std::optional<CudaStream> stream;
  /// All buffers are in pinned memory. The GPU then reads them in place, so they must live until the callback.
  bool pinned = false;
  /// Bring the products to the host before the callback. Without a GPU they are always there.
  bool copy_to_host = false;
};

/// Works on one call at a time: make one for each event that is in flight.
class Processor {
 public:
  /// Gets the call's failure, or null. It must not throw, and should only hand work on to the host's scheduler: on a
  /// GPU it runs on the context's thread, where it must not destroy the last processor or copy of that context.
  using Callback = std::function<void(std::exception_ptr)>;

  Processor(const Context& context, const Steps& steps);
  /// Waits for the call in flight.
  ~Processor();
  Processor(Processor&& other) noexcept;
  Processor& operator=(Processor&& other) noexcept;

  /// Copies pageable buffers, queues the work and returns; without a GPU it does the work. `done` is called exactly
  /// once, perhaps before this returns, and gets every failure. A call that has failed harms no other.
  void acquire(std::span<const Fed> event, const Request& request, Callback done);
  /// Several events in one copy and one launch, which is faster when they are small.
  void acquire(std::span<const std::span<const Fed>> events, const Request& request, Callback done);

  /// `acquire` and `produce` in one, for a host whose threads may block. The calling thread sleeps while the GPU works,
  /// and no other thread takes part. It throws the call's failure.
  Result process(std::span<const Fed> event, const Request& request);
  Result process(std::span<const std::span<const Fed>> events, const Request& request);

  /// Memory for the FED buffers of the next call, which has `events` events. With a GPU it is pinned. If all buffers of
  /// that call lie in it, each at a multiple of 8 bytes, they are not copied. The call takes the memory over, so ask
  /// anew for each. It may be filled while the call before is in flight.
  std::span<std::uint8_t> slot(std::size_t bytes, std::size_t events = 1);

  /// Takes the result of the last call, or throws its failure. Device views can be used as soon as `acquire` has
  /// returned, and host views from the callback on.
  Result produce();

  class State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace stripunpack::api
