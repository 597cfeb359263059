#include "engine/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <stdexcept>

#include "support/text.hpp"

namespace stripunpack {
namespace {

using Kind = Parameter::Kind;

const std::string& single(const Setting& setting) {
  if (setting.form != Setting::Form::scalar) throw std::invalid_argument("a single value is expected");
  return setting.values.front();
}

[[noreturn]] void expected(std::string_view what, const Setting& setting) {
  throw std::invalid_argument(fmt::format("'{}' is not {}", single(setting), what));
}

}  // namespace

std::string_view name_of(Kind kind) {
  static constexpr std::array names{"flag", "integer", "real", "text", "choice", "list", "table"};
  return names[static_cast<std::size_t>(kind)];
}

void Parameters::flag(std::string name, bool& value, std::string help) {
  flag(std::move(name), std::move(help), [&value](bool given) { value = given; });
  all_.back().fallback = value ? "true" : "false";
}

void Parameters::flag(std::string name, std::string help, std::function<void(bool)> store) {
  all_.push_back(
      {std::move(name), Kind::flag, "", "", std::move(help), [store = std::move(store)](const Setting& given) {
         const std::string word = lower_case(single(given));
         const bool value = word == "true" || word == "yes" || word == "on";
         if (!value && word != "false" && word != "no" && word != "off") expected("true or false", given);
         store(value);
       }});
}

void Parameters::add_integer(std::string name, std::string fallback, std::int64_t least, std::int64_t most,
                             std::string help, std::function<void(std::int64_t)> store) {
  const std::string range = most == std::numeric_limits<std::int64_t>::max() ? fmt::format("{} or more", least)
                                                                             : fmt::format("{}..{}", least, most);
  all_.push_back({std::move(name), Kind::integer, std::move(fallback), range, std::move(help),
                  [=, store = std::move(store)](const Setting& given) {
                    const auto value = parse_integer(single(given));
                    if (!value || *value < least || *value > most) expected("a whole number of " + range, given);
                    store(*value);
                  }});
}

void Parameters::real(std::string name, float& value, float least, float most, std::string help) {
  const std::string range = fmt::format("{}..{}", least, most);
  all_.push_back({std::move(name), Kind::real, fmt::format("{}", value), range, std::move(help),
                  [=, &value](const Setting& given) {
                    const std::string_view text = single(given);
                    const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
                    const bool valid = error == std::errc{} && stop == text.end() && value >= least && value <= most;
                    if (!valid) expected("a number of " + range, given);
                  }});
}

void Parameters::text(std::string name, std::string& value, std::string help) {
  all_.push_back(
      {std::move(name), Kind::text, value, "", std::move(help), [&](const Setting& given) { value = single(given); }});
}

void Parameters::choice(std::string name, std::size_t fallback, std::vector<std::string> choices, std::string help,
                        std::function<void(std::size_t)> store) {
  Parameter parameter{
      std::move(name), Kind::choice, choices[fallback], fmt::to_string(fmt::join(choices, ", ")), std::move(help), {}};
  parameter.assign = [choices = std::move(choices), store = std::move(store)](const Setting& given) {
    const auto found = std::ranges::find(choices, lower_case(single(given)));
    if (found == choices.end()) expected("valid; " + suggest(single(given), choices), given);
    store(static_cast<std::size_t>(found - choices.begin()));
  };
  all_.push_back(std::move(parameter));
}

void Parameters::backend(std::optional<Backend>& value, std::string help) {
  std::vector<std::string> choices{"auto"};
  for (const BackendInfo& backend : backends) choices.emplace_back(backend.name);
  choice("backend", 0, std::move(choices), std::move(help), [&value](std::size_t index) {
    value = index == 0 ? std::nullopt : std::optional(static_cast<Backend>(index - 1));
  });
}

void Parameters::list(std::string name, std::vector<std::string>& values, std::string help) {
  all_.push_back({std::move(name), Kind::list, fmt::to_string(fmt::join(values, ", ")), "", std::move(help),
                  [&](const Setting& given) {
                    if (given.form == Setting::Form::table) throw std::invalid_argument("a list is expected");
                    values = given.values;
                  }});
}

void Parameters::table(std::string name, Table& entries, std::string help) {
  all_.push_back({std::move(name), Kind::table, "", "", std::move(help), [&](const Setting& given) {
                    if (given.form != Setting::Form::table) throw std::invalid_argument("a map is expected");
                    entries.clear();
                    for (std::size_t i = 0; i < given.names.size(); ++i)
                      entries.emplace_back(given.names[i], given.values[i]);
                  }});
}

void Parameters::apply(const Section& section) const {
  std::vector<std::string> names(all_.size());
  std::ranges::transform(all_, names.begin(), &Parameter::name);
  for (const Setting& setting : section.settings) {
    if (std::ranges::find(names, setting.key) != names.end()) continue;
    section.reject(setting.key, fmt::format("unknown key '{}'; {}", setting.key, suggest(setting.key, names)));
  }
  for (const Parameter& parameter : all_) {
    const Setting* setting = section.find(parameter.name);
    if (setting == nullptr) continue;
    try {
      parameter.assign(*setting);
    } catch (const std::invalid_argument& problem) {
      section.reject(parameter.name, fmt::format("{}: {}", parameter.name, problem.what()));
    }
  }
}

}  // namespace stripunpack
