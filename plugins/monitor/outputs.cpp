#include "plugins/monitor/outputs.hpp"

#include <filesystem>

#include "plugins/monitor/page.hpp"
#include "plugins/monitor/result_file.hpp"
#include "plugins/monitor/verdict.hpp"
#include "support/errors.hpp"
#include "support/log.hpp"

namespace stripunpack::monitor {

Outputs::Outputs(const OutputConfig& config) : title_(config.title) {
  if (!config.file.empty() && config.file == config.report)
    throw ConfigError(config.file + ": the result and the report need a file each");
  if (!config.file.empty()) file_.emplace(config.file, OutputFormat::json, config.force);
  if (!config.report.empty()) report_.emplace(config.report, OutputFormat::html, config.force);
}

void Outputs::write(const MonitorResult& result) {
  const Verdict verdict = judge(result);
  log_verdict(verdict);
  if (!file_ && !report_) return;
  const std::string json = to_json(result, verdict);
  if (file_) {
    file_->write(json);
    file_->commit();
  }
  if (report_) {
    report_->write(make_page(json, title_));
    report_->commit();
    log::info("the report is " + std::filesystem::absolute(report_->path()).string());
  }
}

}  // namespace stripunpack::monitor
