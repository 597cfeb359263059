#pragma once

#include "cuda_utils/alarm.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/digis.hpp"
#include "engine/backend.hpp"
#include "plugins/suppress/suppress_config.hpp"

namespace stripunpack {

/// Makes zero-suppressed digis of the virgin-raw and processed-raw channels among others, and leaves the others out.
/// It knows nothing of the pipeline; use one for each stream.
class Suppressor {
 public:
  Suppressor(Backend backend, const SuppressConfig& config, const Stream& stream)
      : backend_(backend), config_(config), stream_(stream), no_pedestals_(stream) {}

  /// `digis` follow the cabling of `conditions`. On `cuda` this only queues work.
  Digis operator()(Digis& digis, const Conditions& conditions);

  /// Throws a `ConfigError` if the GPU has met virgin raw without pedestals. Call it when the stream has finished.
  void check(const Conditions& conditions) {
    if (const auto row = no_pedestals_.take()) conditions.require_pedestals(*row);
  }

 private:
  Backend backend_;
  SuppressConfig config_;
  Stream stream_;
  Alarm no_pedestals_;
};

}  // namespace stripunpack
