#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/import/findings.hpp"
#include "io/import/words.hpp"

namespace stripunpack::dumps {

/// Reads the connections in `fedkeys.txt` and in both forms of the log of `SiStripFedCablingReader`.
class CablingLines {
 public:
  /// `place` names the current line.
  CablingLines(Findings& findings, std::function<std::string()> place)
      : findings_(findings), place_(std::move(place)) {}

  /// Returns false if the line is not part of a connection.
  bool read(const Words& line);
  /// Throws `WrongValue` if a connection of the long form has begun and not ended.
  void require_whole() const;

 private:
  void read_fed_key(const Words& line, const Words& key);
  void connect(const Connection& connection);

  Findings& findings_;
  std::function<std::string()> place_;
  /// The connection that is being read, as the long form spreads one over several lines.
  std::optional<Connection> begun_;
};

}  // namespace stripunpack::dumps
