#pragma once

// What unpacking and clustering give. The views own nothing, and kernels take them by value.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#ifdef __CUDACC__
#define STRIPUNPACK_HOST_DEVICE __host__ __device__
#else
#define STRIPUNPACK_HOST_DEVICE
#endif

struct CUstream_st;

namespace stripunpack::api {

/// The same type as `cudaStream_t`.
using CudaStream = CUstream_st*;

enum class Memory : std::uint8_t { host, device };

struct EventId {
  std::uint64_t index;  ///< the place in the input, from 0
  std::uint32_t run;
  std::uint32_t lumi;
  std::uint64_t event;
};

/// The order of every result. With conditions the channels are the cabled ones, by detid and APV pair. Without, they
/// are all 440 × 96, by FED and FED channel, and there are no modules.
struct Layout {
  std::uint32_t channels;
  std::uint32_t modules;
  const std::uint16_t* channel_input;    ///< for each channel, (FED id - 50) × 96 + FED channel
  const std::uint32_t* channel_detid;    ///< for each channel
  const std::uint16_t* module_channels;  ///< module `m` has the channels from entry `m` up to entry `m + 1`

  STRIPUNPACK_HOST_DEVICE std::uint32_t detid(std::uint32_t module) const {
    return channel_detid[module_channels[module]];
  }
};

/// One event's digis. Channel `c` has those from `channel_offsets[c]` up to `channel_offsets[c + 1]`.
struct Digis {
  Layout layout;
  const std::uint32_t* channel_offsets;
  const std::uint8_t* channel_kind;  ///< 0 zero-suppressed, 1 scope, 2 virgin raw, 3 processed raw
  const std::uint16_t* strip;        ///< within the module; without conditions, within the channel
  const std::uint16_t* adc;
};

/// One event's clusters. Module `m` has those from `module_offsets[m]` up to `module_offsets[m + 1]`, and cluster `c`
/// has the amplitudes from `amplitude_offsets[c]` up to `amplitude_offsets[c + 1]`, one for each strip.
struct Clusters {
  Layout layout;
  const std::uint32_t* module_offsets;
  const std::uint16_t* first_strip;
  const std::uint32_t* amplitude_offsets;
  const std::uint8_t* amplitudes;
};

/// The caller's arrays, for a value of each cluster. Those that are null are left out.
struct ClusterBuffers {
  std::uint32_t capacity;  ///< of each
  std::uint32_t* detid;
  std::uint16_t* size;  ///< in strips
  std::uint32_t* charge;
  float* barycenter;  ///< in strips; the middle of strip 0 is 0.5
};

/// One event's reasons to drop or to warn; 0 for none.
struct Status {
  const std::uint8_t* feds;    ///< by FED id - 50
  const std::uint8_t* inputs;  ///< by (FED id - 50) × 96 + FED channel
};

/// Such as "bad_crc"; empty past the last reason. The names are kept between releases, and the numbers may change.
std::string_view reason_name(std::uint8_t reason);

struct LostModule {
  std::uint32_t detid;
  std::uint8_t reason;  ///< that of the module's first lost channel
};

/// A column of any product; docs/products.md lists them. Its values are unsigned integers.
struct ProductColumn {
  std::string_view name;
  std::string_view row;  ///< what has one value, such as "module" or "cluster"
  std::string_view meaning;
  std::size_t value_bytes;
  /// It has one more value than rows: row `i` owns the rows of the next columns from value `i` up to value `i + 1`.
  bool is_offsets;
  /// The event's FEDs, inputs, channels or modules. The rows that those own are given for all events, and on the device
  /// their `size` is only a bound.
  const void* data;
  std::size_t size;
};

/// Owns the products of one or more events. Copies share them, and they may outlive whatever made them.
///
/// Device views are valid in the order of `stream()`: work on that stream may use them at once, and the result may be
/// dropped as soon as that work is queued, if its conditions live on. The offsets of events after the first do not
/// begin at 0.
class Result {
 public:
  struct State;
  explicit Result(std::shared_ptr<State> state) : state_(std::move(state)) {}
  const State& state() const { return *state_; }

  std::size_t events() const;
  /// Null without a GPU.
  CudaStream stream() const;

  /// Their names, such as "clusters" or "medians". A second product of one type goes by its step: "suppressed".
  std::vector<std::string> products() const;
  bool has_digis() const;
  bool has_clusters() const;
  bool has_status() const;

  /// These throw a `ConfigError` if the product was not made, or is not in that memory.
  std::vector<ProductColumn> columns(std::string_view product, Memory memory, std::size_t event = 0) const;
  Digis digis(Memory memory, std::size_t event = 0) const;
  Clusters clusters(Memory memory, std::size_t event = 0) const;
  Status status(Memory memory, std::size_t event = 0) const;

  /// From the callback on, also if the clusters stay on the device.
  std::uint32_t cluster_count(std::size_t event = 0) const;
  /// With a GPU it queues a kernel on `stream()` that fills device buffers; without, it fills host buffers. From the
  /// callback on, it throws a `ConfigError` if they are too small. Before, clusters past the capacity are left out.
  void measure_clusters(const ClusterBuffers& to, std::size_t event = 0) const;

  /// The layout in host memory, wherever the products are.
  Layout layout() const;
  /// The modules that have lost data, which tells a dead module from a quiet one. Needs the status on the host.
  std::vector<LostModule> lost_modules(std::size_t event = 0) const;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace stripunpack::api
