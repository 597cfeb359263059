#include "app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace stripunpack {
namespace {

std::string dashed(std::string name) {
  std::ranges::replace(name, '_', '-');
  return name;
}

std::string help_of(const Parameter& parameter) {
  std::string notes = parameter.range;
  if (!parameter.fallback.empty()) notes += fmt::format("{}default {}", notes.empty() ? "" : "; ", parameter.fallback);
  return notes.empty() ? parameter.help : fmt::format("{} ({})", parameter.help, notes);
}

/// Lists `--crc,--no-crc` without CLI11's note of the value that the second stands for.
class Help final : public CLI::Formatter {
 public:
  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    const std::string name = Formatter::make_option_name(option, is_positional);
    return name.substr(0, name.find('{'));
  }
};

}  // namespace

CommandLine::CommandLine(std::span<char*> arguments, const std::string& help)
    : arguments_(arguments),
      name_(arguments.begin()),
      program_(std::make_shared<CLI::App>(help, "stripunpack")),
      app_(program_.get()) {
  app_->formatter(std::make_shared<Help>());
  app_->set_version_flag("--version", "stripunpack " STRIPUNPACK_VERSION);
}

void CommandLine::parse() {
  CLI::App& app = *program_;
  try {
    app.parse(static_cast<int>(arguments_.size()), arguments_.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    throw HelpWasShown();
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty())
      throw ConfigError(
          fmt::format("{}; see `stripunpack {} --help`", error.what(), app.get_subcommands()[0]->get_name()));
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    if (arguments_.size() < 2) throw ConfigError("no command is given; see `stripunpack --help`");
    throw ConfigError(fmt::format("'{}' is not a command; {}", arguments_[1], suggest(arguments_[1], names)));
  }
}

CommandLine CommandLine::subcommand(const std::string& name, const std::string& help) {
  CommandLine own = *this;
  own.app_ = app_->require_subcommand(1)->add_subcommand(name, help)->require_subcommand(0, 1);
  if (is_named()) own.name_ = std::find_if(name_ + 1, arguments_.end(), [](const char* word) { return *word != '-'; });
  if (own.is_named() && name != *own.name_) own.name_ = arguments_.end();
  return own;
}

void CommandLine::argument(const std::string& name, std::string& value, const std::string& help) {
  app_->add_option(name, value, help)->required()->type_name("");
}

void CommandLine::arguments(const std::string& name, std::vector<std::string>& values, bool required,
                            const std::string& help) {
  app_->add_option(name, values, help)->required(required)->type_name("");
}

void CommandLine::repeated(const std::string& flag, std::vector<std::string>& values, const std::string& help) {
  // One value at a time, or CLI11 would split one in brackets at its commas.
  app_->add_option_function<std::string>(
          flag, [&values](const std::string& value) { values.push_back(value); }, help)
      ->trigger_on_parse();
}

void CommandLine::repeated(const std::string& key, Section& section, const std::string& help) {
  const auto add = [&section, key, values = std::vector<std::string>()](const std::string& value) mutable {
    values.push_back(value);
    section.set_list(key, values);
  };
  app_->add_option_function<std::string>("--" + key, add, help)->trigger_on_parse();
}

void CommandLine::add_flag(const Parameter& parameter, const std::string& group,
                           const std::function<void(const Setting&)>& store) {
  const std::string flag = "--" + dashed(parameter.name);
  const auto give = [flag, store, key = parameter.name](const std::string& value) {
    store({.key = key, .values = {value}, .origin = flag});
  };
  if (parameter.kind == Parameter::Kind::flag) {
    const std::string names = parameter.fallback == "true" ? flag + ",!--no-" + dashed(parameter.name) : flag;
    app_->add_flag_function(
            names, [give](std::int64_t count) { give(count > 0 ? "true" : "false"); },
            parameter.help + (parameter.fallback == "true" ? " (default on)" : ""))
        ->group(group);
  } else {
    app_->add_option_function<std::string>(flag, give, help_of(parameter))
        ->type_name(std::string(name_of(parameter.kind)))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->group(group);
  }
}

void CommandLine::assign(const Parameters& parameters, const std::string& group) {
  for (const Parameter& parameter : parameters.all()) {
    add_flag(parameter, group, [assign = parameter.assign](const Setting& setting) {
      try {
        assign(setting);
      } catch (const std::invalid_argument& problem) {
        throw ConfigError(fmt::format("{}: {}", setting.origin, problem.what()));
      }
    });
  }
}

void CommandLine::collect(std::span<const Parameter> parameters, Section& section, const std::string& group,
                          const std::set<std::string>& except) {
  for (const Parameter& parameter : parameters) {
    if (except.contains(parameter.name) || app_->get_option_no_throw("--" + dashed(parameter.name)) != nullptr)
      continue;
    add_flag(parameter, group, [&section](const Setting& setting) { section.set(setting); });
  }
}

}  // namespace stripunpack
