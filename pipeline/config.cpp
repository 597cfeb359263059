#include "pipeline/config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace stripunpack {

const Setting* Section::find(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

void Section::set(Setting setting) {
  if (setting.origin.empty()) setting.origin = "the command line";
  const auto found = std::ranges::find(settings, setting.key, &Setting::key);
  (found == settings.end() ? settings.emplace_back() : *found) = std::move(setting);
}

void Section::set(std::string key, std::string value) { set({.key = std::move(key), .values = {std::move(value)}}); }

void Section::set_list(std::string key, std::vector<std::string> values) {
  set({.key = std::move(key), .form = Setting::Form::list, .values = std::move(values)});
}

void Section::erase(std::string_view key) {
  std::erase_if(settings, [&](const Setting& setting) { return setting.key == key; });
}

void Section::reject(std::string_view key, std::string_view problem) const {
  const Setting* setting = find(key);
  throw ConfigError(fmt::format("{}: {}: {}", setting == nullptr ? origin : setting->origin, name, problem));
}

Section& Config::add_module(std::string name, std::string type) {
  return modules.emplace_back(Section{.name = std::move(name), .type = std::move(type)});
}

Section& Config::section(std::string_view name) {
  if (name == conditions.name && conditions.type.empty()) conditions.type = conditions.name;
  std::vector<Section*> all{&options, &source, &conditions};
  for (Section& module : modules) all.push_back(&module);
  std::vector<std::string> names;
  for (Section* candidate : all) {
    if (candidate->name == name) return *candidate;
    names.push_back(candidate->name);
  }
  throw ConfigError(fmt::format("the pipeline has nothing named '{}'; {}", name, suggest(name, names)));
}

}  // namespace stripunpack
