#pragma once

#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/parameters.hpp"
#include "support/errors.hpp"

namespace CLI {
class App;
}

namespace stripunpack {

/// The arguments and flags of the program or of one subcommand. The parameter `max_size` is the flag `--max-size`, and
/// the flag parameter `crc` is both `--crc` and `--no-crc`.
class CommandLine {
 public:
  struct HelpWasShown {};

  CommandLine(std::span<char*> arguments, const std::string& help);

  CommandLine subcommand(const std::string& name, const std::string& help);
  /// Whether the user has named this subcommand.
  bool is_named() const { return name_ != arguments_.end(); }
  /// Reads the arguments into what has been declared. Throws `HelpWasShown` if that was all there was to do.
  void parse();

  void argument(const std::string& name, std::string& value, const std::string& help);
  void arguments(const std::string& name, std::vector<std::string>& values, bool required, const std::string& help);
  /// A flag that may be given several times.
  void repeated(const std::string& flag, std::vector<std::string>& values, const std::string& help);
  /// The same, collected as a list in a setting.
  void repeated(const std::string& key, Section& section, const std::string& help);

  /// Flags that store their values in the parameters' variables.
  void assign(const Parameters& parameters, const std::string& group = "Options");
  /// Flags that are collected as settings, which a pipeline checks later. Those that exist already are left out.
  void collect(std::span<const Parameter> parameters, Section& section, const std::string& group,
               const std::set<std::string>& except = {});

 private:
  void add_flag(const Parameter& parameter, const std::string& group, const std::function<void(const Setting&)>& store);

  std::span<char*> arguments_;
  std::span<char*>::iterator name_;
  std::shared_ptr<CLI::App> program_;
  CLI::App* app_;
};

}  // namespace stripunpack
