#pragma once

#include <string>
#include <vector>

#include "app/command_line.hpp"

namespace stripunpack {

/// The flags that say how files of raw events are read, and which of their events.
class InputFlags {
 public:
  void declare(CommandLine& line);
  /// Lays the flags over the settings of a source.
  void apply(Section& source) const;

 private:
  Section given_;
  std::vector<std::string> select_;
};

}  // namespace stripunpack
