#include "pipeline/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "support/errors.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

constexpr std::uint64_t max_config_bytes = 16U << 20U;

/// Turns YAML nodes into settings that remember their line.
class ConfigReader {
 public:
  ConfigReader(std::string origin, bool has_lines) : origin_(std::move(origin)), has_lines_(has_lines) {}

  YAML::Node load(const std::string& text) const {
    try {
      auto documents = YAML::LoadAll(text);
      std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
      if (documents.size() > 1) fail(documents[1], "a second YAML document begins; a file holds one pipeline");
      return documents.empty() ? YAML::Node() : documents[0];
    } catch (const YAML::Exception& error) {
      const char* hint = text.find("\n\t") == std::string::npos ? "" : "; indent with spaces, not with tabs";
      throw ConfigError(fmt::format("{}: not valid YAML: {}{}", place(error.mark), error.msg, hint));
    }
  }

  Config config(const YAML::Node& root) const {
    Config config;
    for_each_entry(root, "a pipeline", [&](const YAML::Node& key, const YAML::Node& value) {
      const std::string& name = key.Scalar();
      if (name == "version") {
        if (value.Scalar() == std::to_string(Config::format_version)) return;
        fail(key, fmt::format("version is '{}'; this program reads {}", value.Scalar(), Config::format_version));
      } else if (name == "options" || name == "source" || name == "conditions") {
        if (!value.IsNull()) fill(config.section(name), value);
      } else if (name == "modules") {
        if (!value.IsSequence() && !value.IsNull()) fail(key, "modules must be a list");
        for (const YAML::Node& entry : value) config.modules.push_back(module(entry));
      } else {
        const std::vector<std::string> valid{"version", "options", "source", "conditions", "modules"};
        fail(key, fmt::format("unknown key '{}'; {}", name, suggest(name, valid)));
      }
    });
    if (config.source.type.empty()) fail(root, "a pipeline needs a source with a type");
    return config;
  }

  void assign(Section& section, const YAML::Node& key, const YAML::Node& value) const {
    Setting setting{.key = key.Scalar(), .origin = place(key.Mark())};
    if (value.IsSequence()) {
      setting.form = Setting::Form::list;
      for (const YAML::Node& item : value) setting.values.push_back(scalar(key, item));
    } else if (value.IsMap()) {
      setting.form = Setting::Form::table;
      for_each_entry(value, setting.key, [&](const YAML::Node& name, const YAML::Node& item) {
        setting.names.push_back(name.Scalar());
        setting.values.push_back(scalar(name, item));
      });
    } else {
      setting.values.push_back(scalar(key, value));
    }
    if (setting.key == "type" && section.name != "options") {
      section.type = scalar(key, value);
    } else {
      section.set(std::move(setting));
    }
  }

 private:
  void fill(Section& section, const YAML::Node& map) const {
    section.origin = place(map.Mark());
    for_each_entry(map, section.name,
                   [&](const YAML::Node& key, const YAML::Node& value) { assign(section, key, value); });
  }

  Section module(const YAML::Node& map) const {
    Section section{.name = "a module"};
    fill(section, map);
    if (section.type.empty()) fail(map, "a module needs a type");
    section.name = map["name"] ? scalar(YAML::Node("name"), map["name"]) : section.type;
    section.erase("name");
    return section;
  }

  template <class Visit>
  void for_each_entry(const YAML::Node& map, const std::string& what, Visit visit) const {
    if (!map.IsMap()) fail(map, what + " must be a map of `key: value` entries");
    std::set<std::string> seen;
    for (const auto& entry : map) {
      if (!entry.first.IsScalar()) fail(entry.first, "a key must be a single word");
      if (!seen.insert(entry.first.Scalar()).second) fail(entry.first, entry.first.Scalar() + " is given twice");
      visit(entry.first, entry.second);
    }
  }

  std::string scalar(const YAML::Node& key, const YAML::Node& value) const {
    if (value.IsNull()) fail(key, key.Scalar() + " has no value");
    if (!value.IsScalar()) fail(value, key.Scalar() + " has a list or map where a single value belongs");
    return value.Scalar();
  }

  std::string place(const YAML::Mark& mark) const {
    return has_lines_ && !mark.is_null() ? fmt::format("{}:{}", origin_, mark.line + 1) : origin_;
  }

  [[noreturn]] void fail(const YAML::Node& node, const std::string& problem) const {
    throw ConfigError(fmt::format("{}: {}", place(node.Mark()), problem));
  }

  std::string origin_;
  bool has_lines_;
};

/// Text that was copied from a web page has them in place of spaces. Within a word, a quote or a comment they may stay.
void refuse_no_break_spaces(const std::string& text, const std::string& path) {
  std::istringstream lines(text);
  std::string line;
  for (std::size_t number = 1; std::getline(lines, line); ++number) {
    const std::string plain = ' ' + line.substr(0, line.find_first_of("#\"'\r")) + ' ';
    for (const char* found : {" \u00A0", ":\u00A0", ",\u00A0", " -\u00A0", "\u00A0 "}) {
      if (plain.find(found) != std::string::npos)
        throw ConfigError(
            fmt::format("{}:{}: a no-break space (U+00A0) stands where a plain space belongs", path, number));
    }
  }
}

void emit(YAML::Emitter& out, const Section& section, bool with_name) {
  out << YAML::BeginMap;
  if (with_name) out << YAML::Key << "name" << section.name;
  if (!section.type.empty() && section.type != "conditions") out << YAML::Key << "type" << section.type;
  for (const Setting& setting : section.settings) {
    out << YAML::Key << setting.key;
    if (setting.form == Setting::Form::scalar) {
      out << setting.values.front();
    } else if (setting.form == Setting::Form::list) {
      out << YAML::Flow << setting.values;
    } else {
      out << YAML::BeginMap;
      for (std::size_t i = 0; i < setting.names.size(); ++i) out << YAML::Key << setting.names[i] << setting.values[i];
      out << YAML::EndMap;
    }
  }
  out << YAML::EndMap;
}

}  // namespace

Config parse_config(const std::string& yaml, const std::string& origin) {
  const ConfigReader reader(origin, true);
  return reader.config(reader.load(yaml));
}

Config read_config(const std::string& path) {
  const InputFile file(path);
  if (file.size() > max_config_bytes) throw ConfigError(path + ": over 16 MiB, which is too large for a pipeline");
  std::string text(file.size(), '\0');
  file.read(0, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()});
  const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  if (text.find('\0') != std::string::npos && !is_utf16)
    throw ConfigError(path + ": this is not text; the pipeline, a YAML file, comes before the files of events");
  if (!is_utf16 && text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  refuse_no_break_spaces(text, path);
  Config config = parse_config(text, path);
  config.file = path;
  return config;
}

void apply_assignment(Config& config, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::size_t dot = assignment.substr(0, equals).rfind('.');
  if (equals == std::string_view::npos || dot == std::string_view::npos) {
    throw ConfigError(fmt::format("--set {}: expected NAME.KEY=VALUE, such as options.streams=4", assignment));
  }
  const ConfigReader reader(fmt::format("--set {}", assignment), false);
  reader.assign(config.section(assignment.substr(0, dot)),
                YAML::Node(std::string(assignment.substr(dot + 1, equals - dot - 1))),
                reader.load(std::string(assignment.substr(equals + 1))));
}

std::string to_yaml(const Config& config) {
  YAML::Emitter out;
  out << YAML::BeginMap << YAML::Key << "version" << Config::format_version;
  for (const Section* section : {&config.options, &config.source, &config.conditions}) {
    if (section->type.empty() && section->settings.empty()) continue;
    out << YAML::Key << section->name;
    emit(out, *section, false);
  }
  out << YAML::Key << "modules" << YAML::BeginSeq;
  for (const Section& module : config.modules) emit(out, module, true);
  out << YAML::EndSeq << YAML::EndMap;
  return std::string(out.c_str()) + '\n';
}

}  // namespace stripunpack
