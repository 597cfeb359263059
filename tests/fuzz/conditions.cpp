// The readers of conditions, through to the `Conditions` that a job would use. The input's first byte chooses the
// reader, and the rest has its files.

#include "dataformats/conditions.hpp"

#include <list>

#include "io/conditions/formats.hpp"
#include "io/import/import.hpp"
#include "support/errors.hpp"
#include "tests/fuzz/targets.hpp"

namespace stripunpack::fuzz {
namespace {

ConditionsTables take_toy(Input& input) { return read_toy_conditions(InputFile(MemoryFile(input.rest()).path())); }

/// A cabling table, and perhaps one of pedestals.
ConditionsTables take_tables(Input& input) {
  ConditionsTables tables = read_cabling_table(MemoryFile(input.part()).path());
  if (!input.is_empty()) read_pedestal_table(MemoryFile(input.rest()).path(), tables);
  return tables;
}

/// A byte for the run, and then files, each after a byte for its role.
ConditionsTables take_dumps(Input& input) {
  constexpr std::size_t most_files = 6;
  constexpr int roles = static_cast<int>(dumps::Role::bad) + 1;
  const std::uint32_t run = input.byte() % 16;
  std::list<MemoryFile> files;
  std::vector<dumps::FileToImport> inputs;
  while (!input.is_empty() && files.size() < most_files) {
    const auto role = static_cast<dumps::Role>(input.byte() % roles);
    const Bytes bytes = input.part();
    const std::string text(bytes.begin(), bytes.end());
    // Their libraries parse these.
    if (text.starts_with("root") || text.starts_with("\x89HDF") || text.starts_with("SQLite")) continue;
    inputs.push_back({files.emplace_back(bytes).path(), role});
  }
  return dumps::import_conditions(inputs, {.run = run == 0 ? std::nullopt : std::optional(run)}).tables;
}

}  // namespace

std::size_t read_conditions(Input input) {
  constexpr std::array readers{take_toy, take_tables, take_dumps};
  try {
    const Conditions conditions(readers[input.byte() % readers.size()](input), host_stream());
    return conditions.cabling()->host().shape.rows;
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace stripunpack::fuzz
