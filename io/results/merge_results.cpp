#include "io/results/merge_results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "dataformats/reason.hpp"
#include "io/results/result_writer.hpp"
#include "support/errors.hpp"
#include "support/interruption.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

/// What the notes of an input say.
struct Part {
  std::string path;
  std::string configuration;
  bool is_complete;
  std::vector<std::uint8_t> reasons;  ///< our number for each of the file's
};

std::vector<std::uint8_t> number_reasons(const std::string& path, const std::string& names) {
  std::vector<std::uint8_t> numbers;
  std::istringstream words(names);
  for (std::string name; words >> name;) {
    std::uint8_t number = 0;
    while (number < reason_count && listed_name(static_cast<Reason>(number)) != name) ++number;
    if (number == reason_count)
      throw FileError(fmt::format("{}: this version of stripunpack does not know the reason '{}'", path, name));
    numbers.push_back(number);
  }
  return numbers;
}

Part read_notes(const std::string& path, ResultReader& reader) {
  const ResultNotes ours = result_notes("", true);
  const ResultNotes notes = reader.notes(ours);
  const auto note = [&](const auto& list, std::string_view name) {
    for (const auto& [key, value] : list) {
      if (key == name) return value;
    }
    throw FileError(fmt::format("{}: is no result file of stripunpack, as it lacks the note `{}`", path, name));
  };
  if (note(notes.texts, "format") != note(ours.texts, "format"))
    throw FileError(fmt::format("{}: is no result file, but has the format '{}'", path, note(notes.texts, "format")));
  if (const int version = note(notes.numbers, "version"); version != note(ours.numbers, "version")) {
    throw FileError(fmt::format("{}: has version {} of the format, which this program does not read", path, version));
  }
  return {path, note(notes.texts, "configuration"), note(notes.numbers, "complete") == 1,
          number_reasons(path, note(notes.texts, "reasons"))};
}

/// Such as "clusters/size (uint16)".
std::set<std::string> describe_columns(const ResultBlock& layout) {
  constexpr std::array types{"int8", "uint8", "uint16", "uint32", "uint64", "float32"};
  static_assert(types.size() == std::variant_size_v<decltype(TableColumn::values)>);
  std::set<std::string> columns;
  const auto add = [&](const Table& table) {
    for (const TableColumn& column : table.columns)
      columns.insert(fmt::format("{}/{} ({})", table.name, column.name, types[column.values.index()]));
  };
  add(layout.events);
  std::ranges::for_each(layout.tables, add);
  return columns;
}

void require_columns(const std::string& path, const ResultBlock& layout, const std::string& other_path,
                     const ResultBlock& other) {
  std::vector<std::string> missing;
  std::ranges::set_difference(describe_columns(other), describe_columns(layout), std::back_inserter(missing));
  if (missing.empty()) return;
  throw ConfigError(
      fmt::format("the tables differ: {} lacks {}, which {} has", path, fmt::join(missing, ", "), other_path));
}

void map_reasons(const Part& part, Table& table) {
  for (TableColumn& column : table.columns) {
    auto* reasons = std::get_if<std::vector<std::uint8_t>>(&column.values);
    if (column.name != "reason") continue;
    if (reasons == nullptr) throw FileError(part.path + ": the column `reason` is not of the type uint8");
    for (std::uint8_t& reason : *reasons) {
      if (reason >= part.reasons.size())
        throw FileError(fmt::format("{}: the note `reasons` has no name for the number {}", part.path, reason));
      reason = part.reasons[reason];
    }
  }
}

}  // namespace

bool is_complete_result(const std::string& path, ResultReader& reader) { return read_notes(path, reader).is_complete; }

std::uint64_t merge_results(std::span<const std::string> inputs, const OpenResults& open,
                            std::unique_ptr<ResultFile> output) {
  std::vector<Part> parts;
  std::set<std::filesystem::path> seen;
  ResultBlock first;
  for (const std::string& path : inputs) {
    throw_if_interrupted();
    const std::unique_ptr<ResultReader> reader = open(path);
    if (!seen.insert(std::filesystem::canonical(path)).second)
      throw ConfigError(path + " is given twice, and so would be its events");
    parts.push_back(read_notes(path, *reader));
    const ResultBlock own = reader->layout();
    if (own.tables.empty()) throw FileError(path + ": has no tables");
    if (parts.size() == 1) first = own;
    require_columns(path, own, inputs.front(), first);
    require_columns(inputs.front(), first, path, own);
  }

  ResultWriter writer(std::move(output));
  std::uint64_t events = 0;
  std::string configurations;
  for (const Part& part : parts) {
    if (!part.is_complete) log::warn(part.path + " is not complete, so the merged file is marked as not complete");
    configurations += (&part == parts.data() ? "" : "---\n") + part.configuration;
    const std::unique_ptr<ResultReader> reader = open(part.path);
    // The last block of each is empty, which gives a file without events its columns.
    for (std::size_t count = 1; count != 0; events += count) {
      throw_if_interrupted();
      const std::shared_ptr<ResultBlock> block = writer.new_block();
      if (block->tables.empty()) *block = first;
      reader->read(*block);
      for (Table& table : block->tables) map_reasons(part, table);
      count = block->event_count();
      writer.append(block);
    }
  }
  writer.close(configurations, std::ranges::all_of(parts, &Part::is_complete));
  return events;
}

}  // namespace stripunpack
