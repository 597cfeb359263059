#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace stripunpack::dumps {

/// Which of the conditions in the files are wanted. All but the run is for databases only.
struct Choice {
  enum class Quality : std::uint8_t { offline, hlt };

  std::optional<std::uint32_t> run;
  std::optional<std::uint32_t> lumi;
  /// Unix seconds × 2³² + microseconds, as in CMSSW.
  std::optional<std::uint64_t> time;
  std::string global_tag;
  bool obeys_snapshot = true;
  /// By record. An empty tag leaves its record out.
  std::map<std::string, std::string> tags;
  Quality quality = Quality::offline;

  /// These take the text of `--time` and `--tag`, and throw a `ConfigError` if it is wrong.
  void set_time(const std::string& text);
  void set_tag(const std::string& text);
};

}  // namespace stripunpack::dumps
