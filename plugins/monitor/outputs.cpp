#include "plugins/monitor/outputs.hpp"

#include <filesystem>

#include "io/pages/page.hpp"
#include "plugins/monitor/module_list.hpp"
#include "plugins/monitor/result_file.hpp"
#include "plugins/monitor/verdict.hpp"
#include "support/errors.hpp"
#include "support/log.hpp"

namespace stripunpack::monitor {

/// The files of page/, joined by `stripunpack_page` in CMake.
extern const std::string_view page_template;

namespace {

/// The counts of all strips would make the page too large. It gets those of the first channels with a finding.
void keep_strips_to_draw(const Verdict& verdict, MonitorResult& result) {
  constexpr std::size_t most_channels = 2000;
  decltype(result.strips) kept;
  for (const Health health : {Health::hot, Health::dead}) {
    for (const StripHealth& strip : verdict.strips) {
      if (strip.health == health && kept.size() < most_channels) kept.insert(result.strips.extract(strip.channel));
    }
  }
  result.strips = std::move(kept);
}

}  // namespace

Outputs::Outputs(const OutputConfig& config) : title_(config.title) {
  if (!config.file.empty() && config.file == config.report)
    throw ConfigError(config.file + ": the result and the report need a file each");
  if (!config.csv.empty() && (config.csv == config.file || config.csv == config.report))
    throw ConfigError(config.csv + ": the list of modules needs a file of its own");
  if (!config.csv.empty()) csv_.emplace(config.csv, OutputFormat::csv, config.force);
  if (!config.file.empty()) file_.emplace(config.file, OutputFormat::json, config.force);
  if (!config.report.empty()) report_.emplace(config.report, OutputFormat::html, config.force);
  if (config.reference.empty()) return;
  reference_ = read_results(config.reference);
  if (reference_->events.count == 0) throw ConfigError("the reference has no events");
}

void Outputs::write(MonitorResult result) {
  if (csv_ && !result.is_cabled)
    throw ConfigError(csv_->path() + ": a result without a cabling has no modules to list");
  const Verdict verdict = judge(result);
  log_verdict(verdict);
  const Verdict reference_verdict = reference_ ? judge(*reference_) : Verdict{};
  std::optional<Changes> changes;
  if (reference_) log_changes(changes.emplace(find_changes(result, verdict, *reference_, reference_verdict)));
  if (csv_) {
    csv_->write(to_csv(result, verdict));
    csv_->commit();
  }
  if (file_) {
    file_->write(to_json(result, verdict, changes));
    file_->commit();
  }
  if (report_) {
    keep_strips_to_draw(verdict, result);
    if (reference_) reference_->strips.clear();
    const std::string reference = reference_ ? to_json(*reference_, reference_verdict) : "null";
    report_->write(
        make_page(page_template,
                  {{"%TITLE%", title_}, {"%REFERENCE%", reference}, {"%RESULT%", to_json(result, verdict, changes)}}));
    report_->commit();
    log::info("the report is " + std::filesystem::absolute(report_->path()).string());
  }
}

}  // namespace stripunpack::monitor
