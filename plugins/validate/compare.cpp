#include "plugins/validate/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace stripunpack {
namespace {

std::string name_input(std::uint32_t input) {
  return fmt::format("FED {} channel {}", fed_of_input(input), channel_of_input(input));
}

void note(Comparison& comparison, std::string_view place, std::string_view got, std::string_view expected) {
  comparison.differences.push_back(fmt::format("{}: got {}, expected {}", place, got, expected));
}

/// Compares two ranges of values, of which `same(i, j)` compares two and `show(view, i)` shows one.
template <class View, class Place, class Same, class Show>
void compare_ranges(const View& got, Range ours, const View& expected, Range theirs, Comparison& comparison,
                    Place place, Same same, Show show) {
  comparison.values += theirs.size();
  while (ours.begin < ours.end && theirs.begin < theirs.end && same(ours.begin, theirs.begin)) {
    ++ours.begin;
    ++theirs.begin;
  }
  if (ours.size() == 0 && theirs.size() == 0) return;
  note(comparison, place(), ours.size() == 0 ? "no more" : show(got, ours.begin),
       theirs.size() == 0 ? "no more" : show(expected, theirs.begin));
}

std::span<const std::uint8_t> amplitudes_of(const ClustersView& clusters, std::uint32_t cluster) {
  return {clusters.amplitudes.data() + clusters.amplitudes_of(cluster).begin, clusters.amplitudes_of(cluster).size()};
}

}  // namespace

Comparison compare(const DigisView& got, const DigisView& expected) {
  Comparison comparison;
  for (std::uint32_t row = 0; row < expected.shape.rows; ++row) {
    const auto place = [&] {
      const std::string input = name_input(expected.cabling.input[row]);
      return expected.cabling.in_module_order() ? fmt::format("{} (detid {})", input, expected.cabling.detid[row])
                                                : input;
    };
    const auto show_kind = [&](const DigisView& digis) {
      return fmt::format("kind {} packing {}", static_cast<int>(digis.kind_of(0, row)),
                         static_cast<int>(digis.packing_of(0, row)));
    };
    if (got.kind_of(0, row) != expected.kind_of(0, row) || got.packing_of(0, row) != expected.packing_of(0, row))
      note(comparison, place(), show_kind(got), show_kind(expected));
    compare_ranges(
        got, got.of_row(0, row), expected, expected.of_row(0, row), comparison, place,
        [&](std::uint32_t i, std::uint32_t j) {
          return got.strip[i] == expected.strip[j] && got.adc[i] == expected.adc[j];
        },
        [](const DigisView& digis, std::uint32_t i) {
          return fmt::format("strip {} adc {}", digis.strip[i], digis.adc[i]);
        });
  }
  return comparison;
}

Comparison compare(const StatusView& got, const StatusView& expected) {
  Comparison comparison;
  for (std::uint32_t fed_id = first_fed_id; is_strip_fed(fed_id); ++fed_id) {
    const Reason ours = got.of_fed(0, fed_id);
    const Reason theirs = expected.of_fed(0, fed_id);
    if (theirs != Reason::ok) ++comparison.values;
    if (ours != theirs) note(comparison, fmt::format("FED {}", fed_id), name_of(ours), name_of(theirs));
  }
  for (std::uint32_t input = 0; input < input_count; ++input) {
    const Reason ours = got.of_input(0, input);
    const Reason theirs = expected.of_input(0, input);
    if (theirs != Reason::ok) ++comparison.values;
    if (ours != theirs) note(comparison, name_input(input), name_of(ours), name_of(theirs));
  }
  return comparison;
}

Comparison compare(const MediansView& got, const MediansView& expected) {
  const auto show = [](MedianPair pair) {
    return pair == MedianPair{} ? "none" : fmt::format("{} and {}", pair.apv0, pair.apv1);
  };
  Comparison comparison;
  for (std::uint32_t input = 0; input < input_count; ++input) {
    const MedianPair ours = got.of_input(0, input);
    const MedianPair theirs = expected.of_input(0, input);
    if (theirs.is_present()) ++comparison.values;
    if (ours != theirs) note(comparison, name_input(input), show(ours), show(theirs));
  }
  return comparison;
}

Comparison compare(const ClustersView& got, const ClustersView& expected) {
  Comparison comparison;
  for (std::uint32_t module = 0; module < expected.shape.modules; ++module) {
    compare_ranges(
        got, got.of_module(0, module), expected, expected.of_module(0, module), comparison,
        [&] { return fmt::format("detid {}", expected.cabling.module_detid(module)); },
        [&](std::uint32_t i, std::uint32_t j) {
          return got.first_strip[i] == expected.first_strip[j] &&
                 std::ranges::equal(amplitudes_of(got, i), amplitudes_of(expected, j));
        },
        [](const ClustersView& clusters, std::uint32_t i) {
          return fmt::format("strip {} amplitudes {}", clusters.first_strip[i],
                             fmt::join(amplitudes_of(clusters, i), ","));
        });
  }
  return comparison;
}

}  // namespace stripunpack
