#include "plugins/dump/lines.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <bit>

namespace stripunpack::lines {

std::string of_table(const Table& table, std::uint32_t event, std::uint64_t number) {
  fmt::memory_buffer text;
  const fmt::appender out(text);
  for (std::uint64_t row = event == 0 ? 0 : table.ends[event - 1]; row < table.ends[event]; ++row) {
    fmt::format_to(out, FMT_COMPILE("{}"), number);
    for (const TableColumn& column : table.columns) {
      std::visit(
          [&](const auto& values) {
            if (column.name_of != nullptr) return fmt::format_to(out, FMT_COMPILE(" {}"), column.name_of(values[row]));
            return fmt::format_to(out, FMT_COMPILE(" {}"), +values[row]);
          },
          column.values);
    }
    text.push_back('\n');
  }
  return fmt::to_string(text);
}

std::string digis(const DigisView& digis, std::uint32_t event, std::uint64_t number) {
  fmt::memory_buffer text;
  const fmt::appender out(text);
  for (std::uint32_t input = 0; input < input_count; ++input) {
    const std::uint32_t row = digis.cabling.row_of_input[input];
    if (row == CablingView::no_row) continue;
    const Range range = digis.of_row(event, row);
    for (std::uint32_t i = range.begin; i < range.end; ++i) {
      fmt::format_to(out, FMT_COMPILE("{} {} {} {} {}\n"), number, fed_of_input(input), channel_of_input(input),
                     digis.strip[i] - digis.cabling.first_strip(row), digis.adc[i]);
    }
  }
  return fmt::to_string(text);
}

std::string clusters(const ClustersView& clusters, std::uint32_t event, std::uint64_t number, bool with_barycenter) {
  fmt::memory_buffer text;
  const fmt::appender out(text);
  for (std::uint32_t module = 0; module < clusters.shape.modules; ++module) {
    const Range range = clusters.of_module(event, module);
    for (std::uint32_t cluster = range.begin; cluster < range.end; ++cluster) {
      fmt::format_to(out, FMT_COMPILE("{} {} {}"), number, clusters.cabling.module_detid(module),
                     clusters.first_strip[cluster]);
      const Range strips = clusters.amplitudes_of(cluster);
      for (std::uint32_t i = strips.begin; i < strips.end; ++i)
        fmt::format_to(out, FMT_COMPILE("{}{}"), i == strips.begin ? ' ' : ',', clusters.amplitudes[i]);
      if (with_barycenter) {
        fmt::format_to(out, FMT_COMPILE(" {} {:08x}"), clusters.charge(cluster),
                       std::bit_cast<std::uint32_t>(clusters.barycenter(cluster)));
      }
      text.push_back('\n');
    }
  }
  return fmt::to_string(text);
}

}  // namespace stripunpack::lines
