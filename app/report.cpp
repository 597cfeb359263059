#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "app/chain_flags.hpp"
#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "io/conditions/read_conditions.hpp"
#include "io/raw/event_input.hpp"
#include "plugins/monitor/outputs.hpp"
#include "plugins/monitor/result_file.hpp"
#include "support/log.hpp"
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

/// Whether they are saved results, and not raw events. Throws a `ConfigError` for a mixture.
bool are_saved(const std::vector<std::string>& files) {
  const auto saved = std::ranges::find_if(files, monitor::looks_like_result);
  if (saved == files.end()) return false;
  if (const auto other = std::ranges::find_if_not(files, monitor::looks_like_result); other != files.end()) {
    throw ConfigError(
        fmt::format("{} is a saved result, and {} is not; save raw events first, with -o NAME.json", *saved, *other));
  }
  return true;
}

void require_other_outputs(const monitor::OutputConfig& output, const std::vector<std::string>& inputs) {
  for (const std::string& path : {output.file, output.report, output.csv}) require_other_file(path, inputs, "an input");
}

/// A folder of our own, which is removed with all in it.
class ScratchFolder {
 public:
  ScratchFolder() : path_((std::filesystem::temp_directory_path() / "stripunpack-XXXXXX").string()) {
    if (::mkdtemp(path_.data()) == nullptr)
      throw FileError(fmt::format("{}: cannot create: {}", path_, std::generic_category().message(errno)));
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

Config make_config(const std::vector<std::string>& files, const std::string& conditions, const ChainFlags& chain,
                   bool counts_strips, const monitor::OutputConfig& output) {
  Config config = Config().replay(files);
  const bool clusters = !conditions.empty() && !read_conditions(conditions).noise.empty();
  const ChainSteps steps = clusters ? chain.to_clusters_and_restored_apvs() : chain.to_digis();
  config.modules = build_chain(steps);
  config.modules.front().set("medians", "true");
  chain.warn_of_unused(config);

  const std::string reader = config.modules.front().name;
  Section& monitor = config.add_module("monitor", "monitor");
  monitor.set("input", reader);
  if (clusters) monitor.set("clusters", "clusters");
  if (steps.suppress) monitor.set("suppressed", "suppressed");
  if (!output.file.empty()) monitor.set("file", output.file);
  if (!output.report.empty()) monitor.set("report", output.report);
  if (!output.csv.empty()) monitor.set("csv", output.csv);
  if (counts_strips) monitor.set("strips", "true");
  if (!output.reference.empty()) monitor.set_list("reference", output.reference);
  monitor.set("title", output.title);
  if (output.force) monitor.set("force", "true");
  return config;
}

}  // namespace

ExitStatus report_command(CommandLine& line, Registry& registry) {
  std::vector<std::string> files;
  std::vector<std::string> outputs;
  monitor::OutputConfig output;
  bool counts_strips = false;
  ChainFlags chain(true);
  JobFlags job;
  line.arguments("FILE", files, true, "files of raw events, or results of monitors to merge");
  line.repeated(
      "-o,--output", outputs,
      "the page to write (default report.html), the result (.json) or the list of bad modules (.csv); may be repeated");
  line.repeated("--reference", output.reference,
                "a run to compare with, as raw events or a saved result; may be repeated for its parts");
  Parameters own;
  own.flag("strips", counts_strips, "also count the digis of each strip, to find hot and dead ones");
  own.text("title", output.title, "the heading of the page; by default the names of the files");
  own.flag("force", output.force, "replace files that exist");
  line.assign(own);
  chain.declare(line, registry);
  job.declare(line);
  line.parse();

  if (outputs.empty()) outputs = {"report.html"};
  choose_outputs(outputs, output);
  if (output.title.empty()) output.title = title_of(files);
  const bool merges = are_saved(files);
  if (merges && job.limits_events()) throw ConfigError("saved results are merged as they are, with all their events");
  require_other_outputs(output, output.reference);

  std::optional<ScratchFolder> scratch;
  if (!output.reference.empty() && !are_saved(output.reference)) {
    if (job.only_prints())
      throw ConfigError("a pipeline takes its reference as a saved result; make one with -o NAME.json");
    require_other_outputs(output, EventInput({.files = output.reference}).files_read());
    if (!merges) require_other_outputs(output, EventInput({.files = files}).files_read());
    const std::vector<std::string> raw = std::exchange(output.reference, {});
    std::ignore = monitor::Outputs(output);  // a name that is taken shows before the long part
    output.reference = {scratch.emplace().path() + "/reference.json"};
    log::info("first the reference");
    const Config config = make_config(raw, job.conditions_file(), chain, counts_strips, {.file = output.reference[0]});
    if (const ExitStatus status = job.for_other_run().run(config, registry); status != ExitStatus::done) {
      log::info("that was the reference. If it needs conditions or flags of its own, save it first with -o NAME.json");
      return status;
    }
    log::info("now " + output.title);
  } else if (merges) {
    if (job.has_settings() || counts_strips)
      throw ConfigError("saved results are merged as they are, so no flag of a job applies");
    chain.warn_of_unused({});
  }
  if (!merges) return job.run(make_config(files, job.conditions_file(), chain, counts_strips, output), registry);
  require_other_outputs(output, files);
  monitor::Outputs merged(output);
  merged.write(monitor::read_results(files));
  return ExitStatus::done;
}

}  // namespace stripunpack
