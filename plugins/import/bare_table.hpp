#pragma once

#include <string>
#include <vector>

#include "plugins/import/findings.hpp"
#include "plugins/import/words.hpp"

namespace stripunpack::dumps {

/// A table of gains, tick marks or bad strips. It has titles and bare numbers, which mean what the user has said.
/// Each function throws `WrongValue`.
class BareTable {
 public:
  BareTable(Role role, Findings& findings) : role_(role), findings_(findings) {}

  static bool serves(Role role) { return role == Role::g1 || role == Role::g2 || role == Role::bad; }

  /// `line` has the words of `fields`. Returns whether they were data.
  bool read(const Words& line, const std::vector<std::string>& fields);
  /// Refuses a heading whose columns are not those that are read.
  void check_heading(const Words& line) const;
  /// Call it after the last line.
  void require_plausible() const;

 private:
  void read_data(std::int64_t detid, const Words& line);
  void read_tick_mark(std::int64_t detid, const Words& line);

  Role role_;
  Findings& findings_;
  float highest_tick_ = 0;
};

}  // namespace stripunpack::dumps
