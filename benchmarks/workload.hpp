#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "cuda_utils/context.hpp"
#include "dataformats/approximate_clusters.hpp"
#include "dataformats/description.hpp"
#include "dataformats/fed_buffers.hpp"
#include "dataformats/packed_feds.hpp"
#include "plugins/cluster/clusterizer.hpp"
#include "plugins/unpack/unpacker.hpp"

namespace stripunpack::bench {

enum class TimedChain : std::uint8_t {
  unpack,   ///< digis and status, with the CRC
  trigger,  ///< clusters from raw, with the hlt preset
  offline,  ///< clusters through digis, with all offline settings
  /// Approximate clusters, through hybrid suppression and the offline chain.
  heavy_ion,
  heavy_ion_repack,  ///< the same, and the repacked FEDs
};

/// What a chain makes.
struct Output {
  std::variant<Digis, Clusters, ApproximateClusters> product;
  Status status;
  std::optional<PackedFeds> packed;
};

/// The events and conditions that are timed, and the right results for them. Event numbers go round in the events.
class Workload {
 public:
  /// Inputs that are rotated through add up to this, four times the L2 cache of an H100.
  static constexpr double rotation_bytes = 4 * 52.5e6;

  Workload(const std::string& file, const std::string& conditions_file, bool partial_cabling, const Context& context);

  const Context& context() const { return context_; }
  const Stream& stream() const { return stream_; }
  const std::vector<FedBuffers>& events() const { return events_; }
  double bytes_per_event() const { return bytes_per_event_; }
  double digis_per_event() const { return digis_per_event_; }
  /// How many events have about so many bytes: at least one.
  std::size_t events_in(double bytes) const;
  const std::string& conditions_file() const { return conditions_file_; }
  bool has_noise() const { return has_noise_; }

  /// A function that runs the chain through the public classes.
  std::function<Output(RawEvent&)> runner(TimedChain chain, Backend backend, const Stream& stream) const;
  /// Fetches `output`, which is of the events from `first` on, and compares it with the reference's.
  void verify(Output output, TimedChain chain, std::uint64_t first, const Stream& stream);
  /// The same for one product that is on the host.
  void verify(const AnyView& got, TimedChain chain, std::uint64_t first);
  const Output& expected(TimedChain chain, std::uint64_t event);

 private:
  Context context_;
  Stream stream_;
  std::vector<FedBuffers> events_;
  double bytes_per_event_ = 0;
  double digis_per_event_ = 0;
  std::string conditions_file_;
  bool has_noise_ = false;
  std::shared_ptr<const Conditions> conditions_;
  std::shared_ptr<const Cabling> cabling_;
  std::map<std::pair<TimedChain, std::size_t>, Output> expected_;
};

}  // namespace stripunpack::bench
