#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/command_line.hpp"
#include "pipeline/config.hpp"
#include "pipeline/registry.hpp"

namespace stripunpack {

/// The parameters of a type from one of our own plugins. Throws a `ConfigError` if that plugin is missing.
std::vector<Parameter> parameters_of(Registry& registry, std::string_view type);
std::vector<Parameter> option_parameters();

/// The flags that say how files of raw events are read, and which of their events.
void declare_input(CommandLine& line, Section& source);

/// The flags of every command that runs a pipeline, and the running.
class JobFlags {
 public:
  /// Flags that the command has declared before keep the meaning that it gave them.
  void declare(CommandLine& line, bool reads_files = true);

  /// These two are empty if the flag was not given.
  std::string conditions_file() const;
  std::string summary_file() const;
  /// Whether any of the flags was given.
  bool has_settings() const { return print_config_ || !options_.settings.empty() || !conditions_.settings.empty(); }
  bool selects_events() const { return input_.find("select") != nullptr; }
  /// The same, or `--skip` or `--events`.
  bool limits_events() const {
    return selects_events() || options_.find("skip") != nullptr || options_.find("events") != nullptr;
  }
  bool only_prints() const { return print_config_; }
  /// The flags for all events of another run, beside those that the command is about.
  JobFlags for_other_run() const;
  /// Lays the flags over `config`, and runs or prints it. The summary goes to standard error.
  /// `on_success` is the job's last step, so that its failure is in the summary too.
  ExitStatus run(Config config, Registry& registry, const std::function<void()>& on_success = {}) const;

 private:
  Section input_;
  Section options_;
  Section conditions_;
  bool print_config_ = false;
};

}  // namespace stripunpack
