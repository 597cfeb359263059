#include "plugins/monitor/outputs.hpp"

#include <yaml-cpp/binary.h>
#include <zlib.h>

#include <filesystem>
#include <new>
#include <vector>

#include "plugins/monitor/module_list.hpp"
#include "plugins/monitor/result_file.hpp"
#include "plugins/monitor/verdict.hpp"
#include "support/errors.hpp"
#include "support/log.hpp"

namespace stripunpack::monitor {

/// The files of page/, joined into one HTML text. page.cmake writes the definition.
extern const std::string_view page_template;

namespace {

/// Compresses the text and encodes it in base64. That keeps the page small, and nothing in the text can be taken for
/// markup.
std::string packed(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> bytes(size);
  if (compress(bytes.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size()) != Z_OK)
    throw std::bad_alloc();
  return YAML::EncodeBase64(bytes.data(), size);
}

/// The report: one HTML file with its style, its scripts and the result, from which it draws itself when it is opened.
std::string make_page(std::string_view result_json, std::string_view title) {
  std::string page(page_template);
  const auto fill_in = [&](std::string_view mark, std::string_view text) {
    page.replace(page.find(mark), mark.size(), packed(text));
  };
  fill_in("%TITLE%", title);
  fill_in("%RESULT%", result_json);
  return page;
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
}

void Outputs::write(const MonitorResult& result) {
  if (csv_ && !result.is_cabled)
    throw ConfigError(csv_->path() + ": a result without a cabling has no modules to list");
  const Verdict verdict = judge(result);
  log_verdict(verdict);
  if (csv_) {
    csv_->write(to_csv(result, verdict));
    csv_->commit();
  }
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
