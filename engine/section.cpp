#include "engine/section.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/errors.hpp"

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

}  // namespace stripunpack
