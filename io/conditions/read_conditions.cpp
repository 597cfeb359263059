#include "io/conditions/read_conditions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dataformats/conditions_tables.hpp"
#include "dataformats/detid.hpp"
#include "io/conditions/formats.hpp"
#include "support/input_file.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

ConditionsTables read_any_form(const std::string& path) {
  const InputFile file(path);
  if (file.starts_with({"root\0", 5})) throw FileError(path + ": ROOT files go through `conditions import`");
  if (is_database(path)) throw FileError(path + ": a conditions database goes through `conditions import`");
  if (file.starts_with("\x89HDF")) return read_hdf5_conditions(path);
  return lower_case(path).ends_with(".bin") ? read_toy_conditions(file) : read_cabling_table(path);
}

}  // namespace

bool is_database(const std::string& path) { return InputFile(path).starts_with("SQLite format 3"); }

ConditionsTables read_conditions(const std::string& path) {
  ConditionsTables tables = read_conditions_to_mend(path);
  check_plausible(tables);
  return tables;
}

ConditionsTables read_conditions_to_mend(const std::string& path) {
  ConditionsTables tables = read_any_form(path);
  // A test stand may number its modules freely.
  const auto odd = std::ranges::find_if_not(tables.connections, is_strip_detid, &Connection::detid);
  if (odd != tables.connections.end()) {
    log::warn(fmt::format("{}: {} is not the detid of a strip module; it is used, as are any further such",
                          tables.describe_row(odd - tables.connections.begin()), odd->detid));
  }
  return tables;
}

}  // namespace stripunpack
