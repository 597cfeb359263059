#include <fmt/core.h>

#include <limits>
#include <list>
#include <mutex>
#include <optional>

#include "engine/plugin.hpp"
#include "io/conditions/formats.hpp"
#include "io/conditions/provenance.hpp"
#include "io/conditions/read_conditions.hpp"
#include "support/input_file.hpp"
#include "support/log.hpp"
#include "support/number_range.hpp"

namespace stripunpack {
namespace {

/// Reads `RUN`, `FIRST-LAST` or `FIRST-`.
std::optional<RunRange> parse_runs(std::string text) {
  constexpr std::int64_t highest = std::numeric_limits<std::uint32_t>::max();
  std::erase(text, ' ');
  auto runs = parse_range(text);
  if (runs && text.ends_with('-')) runs->last = highest;
  if (!runs || std::max(runs->first, runs->last) > highest) return std::nullopt;
  return RunRange{static_cast<std::uint32_t>(runs->first), static_cast<std::uint32_t>(runs->last)};
}

/// One file, or a file for each range of runs. Those are loaded when their first event comes, and the ones that were
/// used last are kept, because the runs of an input may interleave.
class ConditionsFiles final : public ConditionsStore {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("file", file_, "conditions for all runs: HDF5, the toy layout (.bin) or a cabling table");
    parameters.table("by_run", by_run_, "in place of file, a file for each RUN, FIRST-LAST or FIRST-");
    parameters.text("pedestals", pedestals_, "a table of `fed channel p0,...,p255` to lay over the conditions");
    parameters.integer("cache_mib", cache_mib_, 0, 1 << 24,
                       "the memory for the conditions of runs that may come again; a whole tracker takes 36 to 54");
    parameters.flag("other_runs", other_runs_, "go on although the conditions file is for other runs than the events");
    ConditionsStore::declare(parameters);
  }

  void start(Job& job) override {
    if (file_.empty() && by_run_.empty())
      job.reject("", "no file is given; use --conditions, or the key file or by_run");
    if (!file_.empty() && !by_run_.empty()) job.reject("by_run", "give file or by_run, not both");
    for (const auto& [name, file] : by_run_) {
      const auto runs = parse_runs(name);
      if (!runs) job.reject("by_run", fmt::format("'{}' is not RUN, FIRST-LAST or FIRST-", name));
      for (const Period& other : periods_) {
        if (runs->first > other.runs.last || runs->last < other.runs.first) continue;
        job.reject("by_run", fmt::format("run {} has two files", std::max(runs->first, other.runs.first)));
      }
      periods_.push_back({*runs, InputFile(file).path()});  // a missing file shows now
    }
    for (const Period& period : periods_) job.reads_file(period.file);
    job.reads_file(file_);
    job.reads_file(pedestals_);
    stream_ = job.context().make_stream();
    if (!file_.empty()) for_all_runs_ = load(file_);
  }

  std::shared_ptr<const Conditions> for_all_runs() const override { return for_all_runs_.conditions; }

  std::shared_ptr<const Conditions> for_run(std::uint32_t run) override {
    if (for_all_runs_.conditions) return checked_for(run, for_all_runs_);
    const auto period = std::ranges::find_if(periods_, [&](const Period& one) { return one.runs.contains(run); });
    if (period == periods_.end())
      throw ConfigError(fmt::format("run {} has no conditions: it is in none of the ranges of conditions.by_run", run));
    const std::scoped_lock lock(mutex_);
    const auto cached = std::ranges::find(cache_, period->file, &Loaded::file);
    if (cached != cache_.end()) {
      cache_.splice(cache_.begin(), cache_, cached);
    } else {
      cache_.push_front(load(period->file));
      std::size_t bytes = cache_.front().conditions->bytes();
      const auto overflows = [&](const auto& entry) {
        return (bytes += entry.conditions->bytes()) > cache_mib_ << 20U;
      };
      cache_.erase(std::find_if(std::next(cache_.begin()), cache_.end(), overflows), cache_.end());
    }
    return checked_for(run, cache_.front());
  }

 private:
  struct Period {
    RunRange runs;
    std::string file;
  };

  struct Loaded {
    std::string file;
    std::shared_ptr<const Conditions> conditions;
    Provenance provenance;
  };

  std::shared_ptr<const Conditions> checked_for(std::uint32_t run, const Loaded& loaded) const {
    if (!other_runs_) loaded.provenance.require_run(run, loaded.file);
    return loaded.conditions;
  }

  Loaded load(const std::string& file) const {
    ConditionsTables tables = read_conditions(file);
    if (!pedestals_.empty()) read_pedestal_table(pedestals_, tables);
    auto conditions = std::make_shared<const Conditions>(tables, *stream_);
    if (const std::size_t count = conditions->unusable_gains(); count != 0) {
      log::warn(
          fmt::format("{}: APVs that count as bad, because their gain is 0, negative or not finite: {}", file, count));
    }
    return {file, conditions, read_provenance(file)};
  }

  std::string file_;
  Parameters::Table by_run_;
  std::string pedestals_;
  std::size_t cache_mib_ = 512;
  bool other_runs_ = false;

  std::optional<Stream> stream_;
  Loaded for_all_runs_;
  std::mutex mutex_;
  std::vector<Period> periods_;
  std::list<Loaded> cache_;  ///< the last used first
};

void describe(Plugin& plugin) {
  plugin.add<ConditionsFiles>("conditions", "The `conditions` section: cabling and calibrations from files.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
