#include "plugins/unpack/reading_module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "dataformats/event_name.hpp"
#include "plugins/unpack/cabling_fit.hpp"
#include "support/log.hpp"

namespace stripunpack {

void ReadingModule::start_reading(Job& job, const UnpackConfig& config, bool follows_cabling) {
  checks_cabling_ = follows_cabling && job.has_conditions();
  is_legacy_ = config.legacy;
  job_ = &job.state();
  raw_ = job.consumes<RawEvent>("input", input_, place_of(backend_));
  locs_ = job.produces<ChannelLocs>();
  status_ = job.produces<Status>();
  if (config.medians) medians_ = job.produces<Medians>();
}

void ReadingModule::put(Batch& batch, Located located) const {
  batch.put(locs_, std::move(located.locs));
  batch.put(status_, std::move(located.status));
  if (located.medians) batch.put(medians_, std::move(*located.medians));
}

std::function<void(Batch&)> ReadingModule::watch(const std::shared_ptr<FaultTally>& tally) {
  tallies_.push_back(tally);
  return [this, tally](const Batch& batch) {
    for (const auto [reason, event, input] : tally->take_new_examples()) {
      const std::uint64_t bit = std::uint64_t{1} << static_cast<unsigned>(reason);
      if (job_->is_embedded || (logged_.fetch_or(bit) & bit) != 0) continue;
      log::warn(fmt::format("event {} FED {}{}: {}; from here on this is only counted", name_of(batch.events.at(event)),
                            fed_of_input(input),
                            concerns_whole_fed(reason) ? "" : fmt::format(" channel {}", channel_of_input(input)),
                            name_of(reason)));
    }
  };
}

void ReadingModule::write(Batch& batch) {
  if (!checks_cabling_ || job_->conditions->checked.contains(batch.conditions->origin())) return;
  const auto fit = CablingFit::measure(raw(batch).host(), *batch.conditions, is_legacy_);
  if (!fit) return;
  job_->conditions->checked.insert(fit->origin);
  uncabled_ += fit->uncabled_inputs.size();
  if (const std::string finding = fit->judge(job_->conditions->may_be_partial); !finding.empty()) log::warn(finding);
}

void ReadingModule::finish(Report& report) {
  if (uncabled_ != 0) report.add("channels with hits not cabled", uncabled_);
  FaultCounts counts{};
  for (const auto& tally : tallies_) std::ranges::transform(counts, tally->totals(), counts.begin(), std::plus());
  for (std::uint32_t i = 0; i < reason_count; ++i) {
    const auto reason = static_cast<Reason>(i);
    if (counts[i] != 0)
      report.add(fmt::format("{} {}", concerns_whole_fed(reason) ? "FEDs" : "channels", name_of(reason)), counts[i]);
  }
}

}  // namespace stripunpack
