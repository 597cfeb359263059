#pragma once

#include "cuda_utils/alarm.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/status.hpp"
#include "engine/backend.hpp"
#include "plugins/suppress/suppressed.hpp"

namespace stripunpack {

/// Makes zero-suppressed digis of the virgin-raw and processed-raw channels among others. It leaves the others out,
/// unless it is set to hybrid suppression. It knows nothing of the pipeline; use one for each stream.
class Suppressor {
 public:
  Suppressor(Backend backend, const SuppressConfig& config, const Stream& stream)
      : backend_(backend), config_(config.settled()), stream_(stream), no_pedestals_(stream) {}

  /// `digis` follow the cabling of `conditions`. On `cuda` this only queues work.
  ///
  /// Hybrid suppression drops a channel that `status` calls unordered, whose start the cluster reader has kept.
  Suppressed operator()(Digis& digis, const Conditions& conditions, Status* status = nullptr);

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
