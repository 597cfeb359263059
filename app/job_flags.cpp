#include "app/job_flags.hpp"

#include <fmt/core.h>

#include "io/raw/event_input.hpp"
#include "pipeline/run_job.hpp"
#include "pipeline/yaml.hpp"
#include "support/interruption.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

std::vector<Parameter> parameters_of(Registry& registry, std::string_view type) {
  const ComponentType* found = registry.find(type);
  if (found == nullptr) throw ConfigError(fmt::format("the plugin {} is missing from lib/stripunpack", type));
  return found->parameters();
}

std::vector<Parameter> option_parameters() {
  static Options defaults;
  return Parameters(&defaults).all();
}

void declare_input(CommandLine& line, Section& source) {
  InputOptions defaults;
  line.collect(Parameters(&defaults).all(), source, "Input", {"files", "select"});
  line.repeated("select", source, EventSelection::help);
}

void JobFlags::declare(CommandLine& line, bool reads_files) {
  if (reads_files) declare_input(line, input_);
  std::string no_file;
  bool is_partial = false;
  bool other_runs = false;
  Parameters conditions;
  conditions.text("conditions", no_file, "cabling and calibrations: HDF5, the toy layout (.bin) or a cabling table");
  conditions.text("pedestals", no_file, "a table of `fed channel p0,...,p255` to lay over them");
  conditions.flag("partial_cabling", is_partial, "go on although many channels with hits are not cabled");
  conditions.flag("other_runs", other_runs, "go on although the conditions file is for other runs than the events");
  if (reads_files) line.collect(conditions.all(), conditions_, "Job");
  line.collect(option_parameters(), options_, "Job",
               reads_files ? std::set<std::string>{} : std::set<std::string>{"skip"});
  Parameters own;
  own.flag("print_config", print_config_, "print the pipeline as YAML, and do not run it");
  line.assign(own, "Job");
}

std::string JobFlags::summary_file() const { return Options::read(options_).summary; }

std::string JobFlags::conditions_file() const {
  const Setting* file = conditions_.find("conditions");
  return file == nullptr ? "" : file->values.front();
}

JobFlags JobFlags::for_other_run() const {
  JobFlags other = *this;
  other.input_.erase("select");
  for (const char* key : {"skip", "events", "summary"}) other.options_.erase(key);
  return other;
}

ExitStatus JobFlags::run(Config config, Registry& registry, const std::function<void()>& on_success) const {
  for (const Setting& setting : input_.settings) config.source.set(setting);
  for (const Setting& setting : options_.settings) config.options.set(setting);
  if (conditions_.find("conditions") != nullptr) {
    config.conditions.type = "conditions";
    config.conditions.erase("by_run");
    config.conditions.set("file", conditions_file());
  }
  for (const Setting& setting : conditions_.settings) {
    if (setting.key != "conditions") config.section("conditions").set(setting);
  }
  if (print_config_) {
    print(to_yaml(config));
    return ExitStatus::done;
  }

  const Summary summary = run_job(config, registry, [&](Pipeline& pipeline) {
    catch_signals();
    Summary ended = pipeline.run();
    if (on_success && ended.status == ExitStatus::done) on_success();
    return ended;
  });
  if (!summary.backend.empty()) log::plain(summary.to_text());
  if (!summary.error.empty()) log::error(summary.error);
  return summary.status;
}

}  // namespace stripunpack
