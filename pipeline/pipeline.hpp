#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pipeline/config.hpp"
#include "pipeline/job.hpp"
#include "pipeline/lane.hpp"
#include "pipeline/options.hpp"
#include "pipeline/registry.hpp"
#include "pipeline/summary.hpp"

namespace stripunpack {

/// A checked configuration, ready to run once.
class Pipeline {
 public:
  /// Checks every section, opens the device and starts the components. All that can be known to be wrong before the
  /// first event is thrown here.
  Pipeline(Config config, Registry& registry);

  /// What ends the job early is not thrown, but given in the summary, with the counts up to there.
  Summary run();

  /// Throws a `ConfigError` if a component reads or writes the file at `path`.
  void require_unused(const std::string& path) const;

 private:
  struct Member {
    Section section;
    std::unique_ptr<Component> component;
    std::vector<Need> needs;
  };

  /// Moves the sections out of `config`.
  static std::vector<Member> make_members(Config& config, Registry& registry);
  Lane make_lane(std::size_t products, const std::vector<std::size_t>& host_products) const;

  Options options_;
  JobLedger ledger_;
  std::vector<Member> members_;  ///< the conditions if there are any, the source, and the modules
  Resources resources_;
  std::vector<Lane> lanes_;
};

}  // namespace stripunpack
