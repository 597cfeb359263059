#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "dataformats/conditions_tables.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

/// From the first run to the last, which is included.
struct RunRange {
  std::uint32_t first;
  std::uint32_t last;

  bool contains(std::uint32_t run) const { return run >= first && run <= last; }
  /// Such as "run 7", "runs 7 to 9" or "runs from 7 on".
  std::string describe() const;
};

/// What a conditions file says of itself.
struct Provenance {
  /// Lines that name the files, tags and payloads that it was made of.
  std::string sources;
  /// The runs for which it holds, if they are known.
  std::optional<RunRange> runs;

  /// Narrows the runs to those of one more source. Throws a `ConfigError` that names it, if none would be left.
  void limit_to(RunRange range, const std::string& source);
  /// Throws a `ConfigError` that names the `file`, if it is for other runs. Events without a run number have run 0.
  void require_run(std::uint32_t run, const std::string& file) const;
};

/// Empty for a file that has no such record, and for all forms but HDF5.
Provenance read_provenance(const std::string& path);

/// Writes our own conditions file with its record, and commits it.
void write_hdf5_conditions(const ConditionsTables& tables, const Provenance& provenance, PendingFile& output);

}  // namespace stripunpack
