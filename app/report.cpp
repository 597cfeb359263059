#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "app/chain_flags.hpp"
#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "io/conditions/read_conditions.hpp"
#include "plugins/monitor/outputs.hpp"
#include "plugins/monitor/result_file.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

void choose_outputs(const std::vector<std::string>& paths, monitor::OutputConfig& output) {
  for (const std::string& path : paths) {
    std::string& page_or_list = lower_case(path).ends_with(".csv") ? output.csv : output.report;
    std::string& chosen = lower_case(path).ends_with(".json") ? output.file : page_or_list;
    if (!chosen.empty()) throw ConfigError(fmt::format("-o: {} and {} would be the same; give one", chosen, path));
    chosen = path;
  }
}

std::string title_of(const std::vector<std::string>& files) {
  const auto name = [](const std::string& path) { return std::filesystem::path(path).filename().string(); };
  if (files.size() > 2) return fmt::format("{} and {} more files", name(files[0]), files.size() - 1);
  return files.size() == 2 ? name(files[0]) + " and " + name(files[1]) : name(files[0]);
}

void merge_saved(const std::vector<std::string>& files, const monitor::OutputConfig& output) {
  for (const std::string& path : {output.file, output.report, output.csv}) require_other_file(path, files, "an input");
  monitor::Outputs outputs(output);
  monitor::MonitorResult result;
  for (const std::string& path : files) {
    try {
      result += monitor::read_result(path);
    } catch (const ConfigError& error) {
      throw ConfigError(fmt::format("{}: {}", path, error.what()));
    }
  }
  outputs.write(result);
}

Config make_config(const std::vector<std::string>& files, const std::string& conditions, const ChainFlags& chain,
                   const monitor::OutputConfig& output) {
  Config config = Config().replay(files);
  const bool clusters = !conditions.empty() && !read_conditions(conditions).noise.empty();
  config.modules = build_chain(clusters ? chain.to_clusters() : chain.to_digis());
  config.modules.front().set("medians", "true");
  chain.warn_of_unused(config);

  const std::string reader = config.modules.front().name;
  Section& monitor = config.add_module("monitor", "monitor");
  monitor.set("input", reader);
  if (clusters) monitor.set("clusters", "clusters");
  if (!output.file.empty()) monitor.set("file", output.file);
  if (!output.report.empty()) monitor.set("report", output.report);
  if (!output.csv.empty()) monitor.set("csv", output.csv);
  monitor.set("title", output.title);
  if (output.force) monitor.set("force", "true");
  return config;
}

}  // namespace

ExitStatus report_command(CommandLine& line, Registry& registry) {
  std::vector<std::string> files;
  std::vector<std::string> outputs;
  monitor::OutputConfig output;
  ChainFlags chain(true);
  JobFlags job;
  line.arguments("FILE", files, true, "files of raw events, or results of monitors to merge");
  line.repeated(
      "-o,--output", outputs,
      "the page to write (default report.html), the result (.json) or the list of bad modules (.csv); may be repeated");
  Parameters own;
  own.text("title", output.title, "the heading of the page; by default the names of the files");
  own.flag("force", output.force, "replace files that exist");
  line.assign(own);
  chain.declare(line, registry);
  job.declare(line);
  line.parse();

  if (outputs.empty()) outputs = {"report.html"};
  choose_outputs(outputs, output);
  if (output.title.empty()) output.title = title_of(files);
  const auto saved = std::ranges::find_if(files, monitor::looks_like_result);
  if (saved == files.end()) return job.run(make_config(files, job.conditions_file(), chain, output), registry);
  if (const auto other = std::ranges::find_if_not(files, monitor::looks_like_result); other != files.end()) {
    throw ConfigError(
        fmt::format("{} is a saved result, and {} is not; save raw events first, with -o NAME.json", *saved, *other));
  }
  if (job.has_settings()) throw ConfigError("saved results are merged as they are, so no flag of a job applies");
  chain.warn_of_unused({});
  merge_saved(files, output);
  return ExitStatus::done;
}

}  // namespace stripunpack
