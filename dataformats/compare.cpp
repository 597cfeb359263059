#include "dataformats/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "dataformats/cluster_pairs.hpp"

// NOLINTBEGIN(misc-no-recursion): down the levels of a product
namespace stripunpack {
namespace {

struct Row {
  const Level* level;
  std::uint32_t index;

  /// The rows of the next level that belong to this one.
  Range owned() const {
    return level->offsets ? Range{(*level->offsets)[index], (*level->offsets)[index + 1]} : Range{};
  }
  Row owned(std::uint32_t i) const { return {level + 1, owned().begin + i}; }
  bool is_blank() const {
    return std::ranges::all_of(level->values, [&](const AnyColumn& column) { return column[index] == column.blank; });
  }
};

bool have_same_values(Row got, Row expected) {
  return std::ranges::equal(
      got.level->values, expected.level->values,
      [&](const AnyColumn& ours, const AnyColumn& theirs) { return ours[got.index] == theirs[expected.index]; });
}

/// The first of the rows that they own in which they differ.
std::optional<std::uint32_t> first_difference(Row got, Row expected) {
  const auto [shorter, longer] = std::minmax({got.owned().size(), expected.owned().size()});
  for (std::uint32_t i = 0; i < shorter; ++i) {
    const Row ours = got.owned(i);
    const Row theirs = expected.owned(i);
    if (!have_same_values(ours, theirs) || first_difference(ours, theirs)) return i;
  }
  return shorter == longer ? std::nullopt : std::optional(shorter);
}

/// Such as "strip 5 adc 20". The only column of a level needs no name.
std::string show_values(Row row) {
  std::vector<std::string> words;
  for (const AnyColumn& column : row.level->values) {
    if (row.level->values.size() > 1 || row.level->offsets) words.emplace_back(column.name);
    const std::uint32_t value = column[row.index];
    words.push_back(column.name_of == nullptr ? std::to_string(value) : std::string(column.name_of(value)));
  }
  return fmt::to_string(fmt::join(words, " "));
}

/// Such as "first_strip 5 amplitudes 20,31".
std::string show_owned(Row owner, std::uint32_t i) {
  if (i == owner.owned().size()) return "no more";
  const Row row = owner.owned(i);
  if (!row.level->offsets) return show_values(row);
  std::vector<std::string> list(row.owned().size());
  for (std::uint32_t k = 0; k < list.size(); ++k) list[k] = show_owned(row, k);
  return fmt::format("{} {} {}", show_values(row), row.level[1].values.front().name, fmt::join(list, ","));
}

std::vector<LoneCluster> clusters_of(Row module) {
  std::vector<LoneCluster> clusters(module.owned().size());
  for (std::uint32_t i = 0; i < clusters.size(); ++i) {
    const Row row = module.owned(i);
    clusters[i].first_strip = row.level->values.front()[row.index];
    for (std::uint32_t k = row.owned().begin; k < row.owned().end; ++k)
      clusters[i].amplitudes.push_back(row.level[1].values.front()[k]);
  }
  return clusters;
}

/// Calls `note(got, expected)` for the differences in the rows that they own.
template <class Note>
void compare_owned(Row got, Row expected, Note note) {
  const auto first = first_difference(got, expected);
  if (!first) return;
  std::vector<ClusterPair> pairs;
  if (expected.level[1].row == "cluster") pairs = pair_clusters(clusters_of(expected), clusters_of(got));
  for (const ClusterPair& pair : pairs) note(show_cluster(pair.after), show_cluster(pair.before));
  // The right clusters in a wrong order are a difference too.
  if (pairs.empty()) note(show_owned(got, *first), show_owned(expected, *first));
}

std::string show_place(const CablingView& cabling, std::string_view row, std::uint32_t i) {
  if (row == "FED") return fmt::format("FED {}", first_fed_id + i);
  if (row == "module") return fmt::format("detid {}", cabling.module_detid(i));
  if (row == "input") return fmt::format("FED {} channel {}", fed_of_input(i), channel_of_input(i));
  const std::string input = show_place(cabling, "input", cabling.input[i]);
  return cabling.in_module_order() ? fmt::format("{} (detid {})", input, cabling.detid[i]) : input;
}

}  // namespace

Comparison compare(const AnyView& got, std::uint32_t event, const AnyView& expected, std::uint32_t expected_event) {
  Comparison comparison;
  for (std::size_t level = 0; level < expected.levels.size(); ++level) {
    const std::uint32_t rows = expected.rows_per_event(expected.levels[level]).value_or(0);
    for (std::uint32_t i = 0; i < rows; ++i) {
      const Row ours{&got.levels[level], (event * rows) + i};
      const Row theirs{&expected.levels[level], (expected_event * rows) + i};
      const auto note = [&](const std::string& our_text, const std::string& their_text) {
        comparison.differences.push_back(fmt::format(
            "{}: got {}, expected {}", show_place(expected.cabling, theirs.level->row, i), our_text, their_text));
      };
      comparison.values += theirs.level->offsets ? theirs.owned().size() : static_cast<int>(!theirs.is_blank());
      if (!have_same_values(ours, theirs)) note(show_values(ours), show_values(theirs));
      compare_owned(ours, theirs, note);
    }
  }
  return comparison;
}

}  // namespace stripunpack
// NOLINTEND(misc-no-recursion)
