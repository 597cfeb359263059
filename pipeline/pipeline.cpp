#include "pipeline/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "pipeline/progress.hpp"
#include "pipeline/scheduler.hpp"
#include "pipeline/yaml.hpp"
#include "support/interruption.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

std::unique_ptr<Component> make_component(const Section& section, Registry& registry) {
  const ComponentType* type = registry.find(section.type);
  if (type == nullptr) {
    section.reject("", fmt::format("no plugin, built in or on STRIPUNPACK_PLUGIN_PATH, has the type '{}'; {}",
                                   section.type, suggest(section.type, registry.type_names())));
  }
  std::unique_ptr<Component> component = type->make();
  Parameters parameters;
  component->declare(parameters);
  parameters.apply(section);
  return component;
}

template <class Role>
Role* as(const std::unique_ptr<Component>& component) {
  return dynamic_cast<Role*>(component.get());
}

/// Records the exception that is being handled, unless an earlier one has been.
void record_error(Summary& summary, const std::vector<EventId>& events) {
  if (!summary.error.empty()) return;
  summary.status = ExitStatus::device;
  try {
    throw;
  } catch (const Error& error) {
    summary.status = error.status();
    summary.error = error.what();
  } catch (const std::exception& error) {
    summary.error = error.what();
  } catch (...) {
    summary.error = "a module has thrown something that is no std::exception";
  }
  if (events.size() == 1) summary.error = fmt::format("event {}: {}", events[0].index, summary.error);
  if (events.size() > 1)
    summary.error = fmt::format("events {} to {}: {}", events.front().index, events.back().index, summary.error);
}

}  // namespace

std::vector<Pipeline::Member> Pipeline::make_members(Config& config, Registry& registry) {
  std::vector<Member> members;
  const auto add = [&](Section section) -> const Member& {
    std::unique_ptr<Component> component = make_component(section, registry);
    return members.emplace_back(Member{std::move(section), std::move(component), {}});
  };
  std::set<std::string> names{config.options.name, config.source.name, config.conditions.name};
  if (!config.conditions.type.empty()) add(std::move(config.conditions));
  const Member& source = add(std::move(config.source));
  if (as<Source>(source.component) == nullptr)
    source.section.reject("", "'" + source.section.type + "' is not a source");
  for (Section& section : config.modules) {
    if (!names.insert(section.name).second) section.reject("", "this name is taken; give the module another `name`");
    const Member& module = add(std::move(section));
    if (as<Producer>(module.component) == nullptr && as<Writer>(module.component) == nullptr) {
      module.section.reject("", "'" + module.section.type + "' is not a module");
    }
  }
  return members;
}

Pipeline::Pipeline(Config config, Registry& registry)
    : options_(Options::read(config.options)),
      ledger_{.configuration = to_yaml(config), .files_read = {config.file}},
      members_(make_members(config, registry)),
      resources_(open_resources(options_)) {
  Component* conditions = members_.front().section.name == "conditions" ? members_.front().component.get() : nullptr;
  std::set<std::size_t> host_products;
  for (Member& member : members_) {
    Job job(member.section, options_, resources_, ledger_, conditions);
    const std::size_t products_before = ledger_.products.size();
    member.component->start(job);
    if (as<Producer>(member.component) != nullptr && ledger_.products.size() != products_before)
      ++resources_.batching.makers;
    member.needs = job.needs();
    for (const Need& need : member.needs) {
      if (need.place == Place::host) host_products.insert(need.index);
    }
  }
  lanes_.reserve(resources_.streams);
  for (unsigned i = 0; i < resources_.streams; ++i) {
    lanes_.push_back(make_lane(ledger_.products.size(), {host_products.begin(), host_products.end()}));
  }
}

void Pipeline::require_unused(const std::string& path) const {
  require_other_file(path, ledger_.files_read, "an input");
  require_other_file(path, ledger_.files_written, "another output");
}

Lane Pipeline::make_lane(std::size_t products, const std::vector<std::size_t>& host_products) const {
  const Stream stream = resources_.context.make_stream();
  std::vector<Lane::Stage> stages;
  for (const Member& member : members_) {
    if (auto* producer = as<Producer>(member.component)) {
      stages.push_back({member.section.name, member.needs, producer->make_module(stream)});
    }
  }
  return {Batch(stream, products), std::move(stages), host_products};
}

Summary Pipeline::run() {
  Progress progress;
  Schedule schedule{.source = nullptr,
                    .lanes = lanes_,
                    .threads = resources_.threads,
                    .batching = resources_.batching,
                    .skip = options_.skip,
                    .most_events = options_.events,
                    .progress = [&](std::uint64_t events) { progress.show(events); },
                    .before_claim = throw_if_interrupted};
  for (const Member& member : members_) {
    if (auto* source = as<Source>(member.component)) schedule.source = source;
    if (auto* writer = as<Writer>(member.component)) schedule.writers.push_back({member.section.name, writer});
  }
  const Outcome outcome = run_schedule(schedule);

  Summary summary{.backend = std::string(name_of(resources_.backend)),
                  .device = resources_.context.device_name(),
                  .streams = resources_.streams,
                  .batches = outcome.batches,
                  .events = outcome.events,
                  .seconds = progress.seconds()};
  bool is_partial = false;
  try {
    if (outcome.failure) std::rethrow_exception(outcome.failure);
  } catch (const Interrupted&) {
    is_partial = true;
    record_error(summary, {});
  } catch (...) {
    record_error(summary, outcome.failed_events);
  }
  for (const Member& member : members_) {
    Report fresh{.name = member.section.name, .job_has_failed = !summary.error.empty(), .input_is_partial = is_partial};
    Report& report = summary.reports.emplace_back(std::move(fresh));
    try {
      member.component->finish(report);
    } catch (...) {
      record_error(summary, {});
    }
    is_partial = is_partial || report.input_is_partial;
    if (summary.error.empty()) summary.status = std::max(summary.status, report.status);
  }
  summary.host_memory = resources_.context.statistics(Place::host);
  summary.device_memory = resources_.context.statistics(Place::device);
  return summary;
}

}  // namespace stripunpack
