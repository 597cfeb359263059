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

class ReportCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& registry) override {
    line.arguments("FILE", files_, true, "files of raw events, or results of monitors to merge");
    line.repeated(
        "-o,--output", outputs_,
        "the page to write (default report.html), or the result if the name ends in .json; give both for both");
    Parameters own;
    own.text("title", output_.title, "the heading of the page; by default the names of the files");
    own.flag("force", output_.force, "replace files that exist");
    line.assign(own);
    chain_.declare(line, registry);
    job_.declare(line);
  }

  ExitStatus run(Registry& registry) override {
    choose_outputs();
    const auto saved = std::ranges::find_if(files_, monitor::looks_like_result);
    if (saved == files_.end()) return job_.run(make_config(), registry);
    if (const auto other = std::ranges::find_if_not(files_, monitor::looks_like_result); other != files_.end()) {
      throw ConfigError(
          fmt::format("{} is a saved result, and {} is not; save raw events first, with -o NAME.json", *saved, *other));
    }
    if (job_.has_settings()) throw ConfigError("saved results are merged as they are, so no flag of a job applies");
    chain_.warn_of_unused({});
    merge_saved();
    return ExitStatus::done;
  }

 private:
  void choose_outputs() {
    if (outputs_.empty()) outputs_ = {"report.html"};
    for (const std::string& path : outputs_) {
      std::string& chosen = lower_case(path).ends_with(".json") ? output_.file : output_.report;
      if (!chosen.empty()) throw ConfigError(fmt::format("-o: {} and {} would be the same; give one", chosen, path));
      chosen = path;
    }
    if (!output_.title.empty()) return;
    const auto name = [](const std::string& path) { return std::filesystem::path(path).filename().string(); };
    output_.title = name(files_.front());
    if (files_.size() == 2) output_.title += " and " + name(files_.back());
    if (files_.size() > 2) output_.title += fmt::format(" and {} more files", files_.size() - 1);
  }

  void merge_saved() const {
    for (const std::string& path : {output_.file, output_.report}) require_other_file(path, files_, "an input");
    monitor::Outputs outputs(output_);
    monitor::MonitorResult result;
    for (const std::string& path : files_) {
      try {
        result += monitor::read_result(path);
      } catch (const ConfigError& error) {
        throw ConfigError(fmt::format("{}: {}", path, error.what()));
      }
    }
    outputs.write(result);
  }

  Config make_config() const {
    Config config = replay_config(files_);
    const bool clusters = !job_.conditions_file().empty() && !read_conditions(job_.conditions_file()).noise.empty();
    config.modules = build_chain(clusters ? chain_.to_clusters() : chain_.to_digis());
    config.modules.front().set("medians", "true");
    chain_.warn_of_unused(config);

    const std::string reader = config.modules.front().name;
    Section& monitor = config.add_module("monitor", "monitor");
    monitor.set("input", reader);
    if (clusters) monitor.set("clusters", "clusters");
    if (!output_.file.empty()) monitor.set("file", output_.file);
    if (!output_.report.empty()) monitor.set("report", output_.report);
    monitor.set("title", output_.title);
    if (output_.force) monitor.set("force", "true");
    return config;
  }

  std::vector<std::string> files_;
  std::vector<std::string> outputs_;
  monitor::OutputConfig output_;
  ChainFlags chain_{true};
  JobFlags job_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace stripunpack
