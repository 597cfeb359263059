#include "io/import/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "dataformats/conditions_tables.hpp"
#include "io/conditions/read_conditions.hpp"
#include "io/import/readers.hpp"
#include "io/import/tags.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace stripunpack::dumps {
namespace {

void add_row(const ConditionsTables& tables, std::size_t row, Findings& findings) {
  const Connection& connection = tables.connections[row];
  findings.connect(connection, tables.describe_row(row));
  for (std::size_t i = 0; i < strips_per_channel; ++i) {
    const std::size_t at = (row * strips_per_channel) + i;
    const std::int64_t strip = (connection.pair * strips_per_channel) + i;
    if (!tables.noise.empty()) findings.set_noise(connection.detid, strip, tables.noise[at]);
    if (!tables.bad.empty() && tables.bad[at] != 0) findings.mark_strips(connection.detid, strip, 1);
    if (!tables.pedestals.empty() && tables.pedestals[at] != ConditionsTables::no_pedestal)
      findings.set_pedestal(connection.detid, strip, tables.pedestals[at]);
    if (!tables.gain.empty() && i % strips_per_apv == 0)
      findings.set_gain(Findings::Gain::product, connection.detid, strip / strips_per_apv,
                        tables.gain[at / strips_per_apv]);
  }
}

/// Adds a file of any form that `--conditions` takes.
void add_conditions(const std::string& path, Findings& findings) {
  const ConditionsTables tables = read_conditions_to_mend(path);
  check_tables(tables);
  findings.has_quality |= !tables.bad.empty();
  std::size_t row = 0;
  try {
    for (; row < tables.connections.size(); ++row) add_row(tables, row, findings);
    for (const std::uint32_t detid : tables.bad_modules) findings.mark_module(detid);
  } catch (const WrongValue& wrong) {
    throw FileError(
        fmt::format("{}: {}", row < tables.connections.size() ? tables.describe_row(row) : path, wrong.what()));
  }
}

void add_file(const FileToImport& input, std::optional<std::uint32_t> run, Findings& findings) {
  const std::string& path = input.path;
  const InputFile file(path);
  const bool is_tree = file.starts_with({"root\0", 5});
  const bool is_text = !is_tree && !file.starts_with("\x89HDF") && !lower_case(path).ends_with(".bin");
  if (!is_text && input.role != Role::by_content)
    throw ConfigError(path + " is not text, and names its own contents; give it without a flag");
  if (is_tree) {
    read_tree(path, findings);
  } else if (!is_text || !(read_text_dump(path, input.role, run, findings) || read_table(path, input.role, findings))) {
    add_conditions(path, findings);
  }
}

/// Takes over the runs of a file that an earlier import has made, and returns its sources, indented.
std::string inherit(const std::string& path, std::optional<std::uint32_t> run, Provenance& provenance) {
  const Provenance earlier = read_provenance(path);
  if (earlier.runs) {
    if (run && !earlier.runs->contains(*run))
      throw ConfigError(fmt::format("{} is for {}, not for run {}", path, earlier.runs->describe(), *run));
    provenance.limit_to(*earlier.runs, path);
  }
  std::string indented;
  std::istringstream lines(earlier.sources);
  for (std::string line; std::getline(lines, line);) indented += "  " + line + "\n";
  return indented;
}

std::string describe(const FileTally& tally) {
  std::string text;
  for (const auto& [what, count] : tally.counts) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, what);
  return text;
}

/// Refuses a file whose values cannot be what its flag, or the file itself, says they are.
void check_tally(const FileToImport& input, const FileTally& tally) {
  static const std::map<Role, std::string_view> promised{{Role::noise, "noise values"},
                                                         {Role::pedestals, "pedestals"},
                                                         {Role::g1, "G1 values"},
                                                         {Role::g2, "G2 values"},
                                                         {Role::bad, "bad strips"}};
  const std::string& path = input.path;
  if (tally.counts.empty()) throw FileError(path + ": no cabling and no calibration has been found in this file");
  if (input.role != Role::by_content && !tally.counts.contains(promised.at(input.role))) {
    throw FileError(
        fmt::format("{}: its flag stands for {}, but it has {}", path, promised.at(input.role), describe(tally)));
  }
  check_median_gain(tally.gains[0], path + ": a tick height counts as 640 times G1, and the median G1");
  check_median_gain(tally.gains[1], path + ": the median G2");
  if (tally.pedestals_like_noise != 0 && 2 * tally.pedestals_like_noise > tally.counts.at("pedestals"))
    throw FileError(path + ": most of its pedestals are small and have a fraction, as noise has; is it noise?");
}

}  // namespace

MergedConditions import_conditions(std::span<const FileToImport> inputs, const Choice& choice) {
  std::vector<Database> databases;
  for (const FileToImport& input : inputs) {
    if (!is_database(input.path)) continue;
    if (input.role != Role::by_content)
      throw ConfigError(input.path + " is a database; give it without a flag, and name its tags with --tag");
    databases.emplace_back(input.path);
  }
  check_choice(choice, databases);

  Findings findings;
  Provenance provenance;
  for (const FileToImport& input : inputs) {
    std::string details;
    if (const auto database = std::ranges::find(databases, input.path, &Database::path); database != databases.end()) {
      details = read_database(*database, choice, findings, provenance);
    } else {
      add_file(input, choice.run, findings);
      details = inherit(input.path, choice.run, provenance);
    }
    const FileTally tally = std::exchange(findings.file, {});
    check_tally(input, tally);
    provenance.sources += fmt::format("{}: {}\n{}", input.path, describe(tally), details);
  }
  MergedConditions merged = merge(findings);
  merged.provenance = std::move(provenance);
  return merged;
}

}  // namespace stripunpack::dumps
