#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stripunpack {

/// A key and its value as the user wrote it, not yet checked.
struct Setting {
  enum class Form : std::uint8_t { scalar, list, table };

  std::string key;
  Form form = Form::scalar;
  std::vector<std::string> values;  ///< one for a scalar
  std::vector<std::string> names;   ///< for a table, the name of each value
  std::string origin;               ///< for messages: "trigger.yaml:12", or a flag
};

/// The settings of one component, or the job's options.
struct Section {
  std::string name;
  std::string type;
  std::string origin = "the command line";
  std::vector<Setting> settings;

  const Setting* find(std::string_view key) const;
  /// Adds a setting, or replaces the one with its key.
  void set(Setting setting);
  void set(std::string key, std::string value);
  void set_list(std::string key, std::vector<std::string> values);
  void erase(std::string_view key);
  /// Throws a `ConfigError` that points at `key`, or at the section if the key was not given.
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;
};

}  // namespace stripunpack
