#pragma once

#include <optional>
#include <vector>

#include "benchmarks/workload.hpp"
#include "pipeline/config.hpp"
#include "pipeline/options.hpp"
#include "pipeline/registry.hpp"

namespace stripunpack::bench {

enum class From : std::uint8_t { pinned, pageable, file };

struct PipelineCase {
  From from;
  Backend backend = Backend::cuda;
  bool event_by_event = false;
  bool baseline = false;  ///< the conventional unpacker, in place of the trigger's clusterizer
  bool monitored = false;
  Place result = Place::device;
};

/// What the writer at the end of a timed pipeline notes.
struct Probed {
  Place result;
  std::uint64_t events_per_lap;
  /// The time and the count of events, at the end of each lap.
  std::vector<std::pair<double, std::uint64_t>> laps;
  std::optional<Output> last_output;
  std::optional<Stream> last_stream;
  std::uint64_t last_first_event = 0;
};

/// The cases that run a whole pipeline, with all its threads and streams.
class PipelineCases {
 public:
  /// Adds the types that those pipelines need to `registry`.
  PipelineCases(Workload& work, Section options, Registry& registry);

  /// Seconds for an event, in the median lap after the first ones.
  double time(const PipelineCase& timed);

 private:
  Config make_config(const PipelineCase& timed) const;

  Workload& work_;
  Section options_;
  Registry& registry_;
  Batching batching_;
  Probed probed_{};
};

}  // namespace stripunpack::bench
