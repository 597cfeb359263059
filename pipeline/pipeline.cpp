#include "pipeline/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "pipeline/product_counts.hpp"
#include "pipeline/progress.hpp"
#include "pipeline/yaml.hpp"
#include "support/interruption.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

template <class Role>
Member make_member(const Section& section, Registry& registry, std::string_view role) {
  const ComponentType* type = registry.find(section.type);
  if (type == nullptr) {
    section.reject("", fmt::format("no plugin, built in or on STRIPUNPACK_PLUGIN_PATH, has the type '{}'; {}",
                                   section.type, suggest(section.type, registry.type_names())));
  }
  Member member(section, type->make());
  if (member.as<Role>() == nullptr) section.reject("", fmt::format("'{}' is not {}", section.type, role));
  return member;
}

std::vector<Member> make_members(const Config& config, Registry& registry) {
  std::vector<Member> members;
  if (!config.conditions.type.empty())
    members.push_back(make_member<ConditionsStore>(config.conditions, registry, "a type of conditions"));
  members.push_back(make_member<Source>(config.source, registry, "a source"));
  std::set<std::string> names{config.options.name, config.source.name, config.conditions.name};
  for (const Section& section : config.modules) {
    if (!names.insert(section.name).second) section.reject("", "this name is taken; give the module another `name`");
    members.push_back(make_member<Module>(section, registry, "a module"));
  }
  members.emplace_back(Section{.name = "counts"}, std::make_unique<ProductCounts>());
  return members;
}

}  // namespace

Pipeline::Pipeline(const Config& config, Registry& registry)
    : Pipeline{config, Options::read(config.options), make_members(config, registry)} {}

Pipeline::Pipeline(const Config& config, Options options, std::vector<Member> members)
    : options_(std::move(options)),
      resources_(open_resources(options_)),
      sequence_(std::move(members), {.engine = *resources_.engine,
                                     .configuration = to_yaml(config),
                                     .threads = resources_.threads,
                                     .files_read = {config.file}}) {
  std::set<std::string> makers;
  for (const ProductEntry& product : sequence_.state.products) makers.insert(product.producer);
  resources_.batching.makers = makers.size() - makers.count(config.source.name);
}

std::vector<ProductEntry> Pipeline::select(const std::string& module, Place place) {
  const Section caller{.name = "Python", .origin = "the call"};
  Job job(caller, sequence_.state);
  if (place == Place::device && !job.context().has_gpu()) throw DeviceError("on_gpu needs the cuda back end");
  return job.consumes_all("module", module, place);
}

void Pipeline::require_unused(const std::string& path) const {
  require_other_file(path, sequence_.state.files_read, "an input");
  require_other_file(path, sequence_.state.files_written, "another output");
}

Summary Pipeline::run(Caller caller) {
  Progress progress;
  caller.tick = [&, tick = std::move(caller.tick)](std::uint64_t events) {
    progress.show(events);
    if (tick) tick(events);
  };
  const Outcome outcome = run_schedule(sequence_, options_, resources_, caller);

  const Context& context = resources_.engine->context();
  Summary summary{.backend = std::string(name_of(resources_.engine->backend())),
                  .device = context.device_name(),
                  .streams = resources_.streams,
                  .batches = outcome.batches,
                  .events = outcome.events,
                  .seconds = outcome.seconds};
  bool is_partial = false;
  try {
    if (outcome.failure) std::rethrow_exception(outcome.failure);
  } catch (const Interrupted&) {
    is_partial = true;
    summary.record_error();
  } catch (...) {
    summary.record_error(outcome.failed_events);
  }
  const ProductCounts& counts = *sequence_.members.back().as<ProductCounts>();
  for (const Member& member : std::span(sequence_.members).first(sequence_.members.size() - 1)) {
    Report fresh{.name = member.section.name, .job_has_failed = !summary.error.empty(), .input_is_partial = is_partial};
    Report& report = summary.reports.emplace_back(std::move(fresh));
    try {
      member.component->finish(report);
      counts.add_to(report);
    } catch (...) {
      summary.record_error();
    }
    is_partial = is_partial || report.input_is_partial;
    if (summary.error.empty()) summary.status = std::max(summary.status, report.status);
  }
  summary.host_memory = context.statistics(Place::host);
  summary.device_memory = context.statistics(Place::device);
  return summary;
}

}  // namespace stripunpack
