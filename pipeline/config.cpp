#include "pipeline/config.hpp"

#include <fmt/core.h>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace stripunpack {

Config& Config::replay(std::vector<std::string> files) {
  if (source.type != "replay") source = {.name = source.name, .type = "replay"};
  source.set_list("files", std::move(files));
  return *this;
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
