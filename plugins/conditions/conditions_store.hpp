#pragma once

#include <memory>

#include "dataformats/conditions.hpp"
#include "pipeline/component.hpp"

namespace stripunpack {

/// What the `conditions` section of a pipeline is to its modules.
class ConditionsStore : public Component {
 public:
  /// Null if the pipeline has no conditions.
  static ConditionsStore* of(const Job& job);
  /// For a module that needs noise. Throws a `ConfigError` if it is plain before the first event that there is none.
  static ConditionsStore& with_noise(const Job& job);

  /// Null if the conditions depend on the run.
  virtual std::shared_ptr<const Conditions> for_all_runs() const = 0;
  /// Safe from any stream. Hold the result until the work that is queued with it has finished.
  virtual std::shared_ptr<const Conditions> for_batch(const Batch& /*batch*/) { return for_all_runs(); }
};

}  // namespace stripunpack
