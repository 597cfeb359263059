#pragma once

#include "benchmarks/workload.hpp"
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

/// The cases that run a whole pipeline, with all its threads and streams.
struct PipelineCases {
  Workload& work;
  Section options;
  const Registry& registry;

  /// Seconds for an event, in the median lap after the first ones.
  double time(const PipelineCase& timed) const;
};

}  // namespace stripunpack::bench
