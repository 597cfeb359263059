#pragma once

#include <string>
#include <vector>

#include "pipeline/config.hpp"
#include "pipeline/registry.hpp"
#include "pipeline/scheduler.hpp"
#include "pipeline/summary.hpp"

namespace stripunpack {

/// A checked configuration, ready to run once.
class Pipeline {
 public:
  /// Checks every section, opens the device and starts the components. All that can be known to be wrong before the
  /// first event is thrown here.
  Pipeline(const Config& config, Registry& registry);

  /// Lets the caller of `run` read the products of a module in `place`.
  std::vector<ProductEntry> select(const std::string& module, Place place);
  /// Gives the CPU back ends the default batches of a GPU, for a caller that has a cost for each.
  void prefer_large_batches() { resources_.batching.events_per_launch = options_.events_per_launch; }
  /// Throws a `ConfigError` if a component reads or writes the file at `path`.
  void require_unused(const std::string& path) const;

  /// What ends the job early is not thrown, but given in the summary, with the counts up to there.
  Summary run(Caller caller = {});

 private:
  Pipeline(const Config& config, Options options, std::vector<Member> members);

  Options options_;
  Resources resources_;
  Sequence sequence_;
};

}  // namespace stripunpack
