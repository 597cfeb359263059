#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "api/conditions.hpp"
#include "pipeline/config.hpp"
#include "pipeline/registry.hpp"
#include "python/binding/batch_tables.hpp"

// What a pipeline is given when Python takes its batches.

namespace stripunpack::python {

/// Makes `conditions` those of all runs.
void add_conditions(Config& config, Registry& registry, const api::Conditions& conditions);

/// The tables that a result file would have, for each batch.
class LaidOutTables {
 public:
  /// Appends the module that makes them. This object must outlive the pipeline.
  void add_module(Config& config, Registry& registry);
  void put(const Batch& batch, std::vector<BatchTable> tables);
  std::vector<BatchTable> take(const Batch& batch);

 private:
  // They are no product, because each module that has one makes the default batch smaller.
  std::mutex mutex_;
  std::map<const Batch*, std::vector<BatchTable>> tables_;
};

}  // namespace stripunpack::python
