#include "plugins/dump/lines.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <bit>

namespace stripunpack::lines {
namespace {

/// A text that grows by formatted pieces.
class Text {
 public:
  template <class Format, class... Values>
  void add(const Format& format, const Values&... values) {
    fmt::format_to(fmt::appender(buffer_), format, values...);
  }
  std::string finish() const { return fmt::to_string(buffer_); }

 private:
  fmt::memory_buffer buffer_;
};

}  // namespace

std::string of_table(const Table& table, std::uint32_t event, std::uint64_t number) {
  Text text;
  for (std::uint64_t row = event == 0 ? 0 : table.ends[event - 1]; row < table.ends[event]; ++row) {
    text.add(FMT_COMPILE("{}"), number);
    for (const TableColumn& column : table.columns) {
      std::visit(
          [&](const auto& values) {
            if (column.name_of != nullptr) return text.add(FMT_COMPILE(" {}"), column.name_of(values[row]));
            text.add(FMT_COMPILE(" {}"), +values[row]);
          },
          column.values);
    }
    text.add(FMT_COMPILE("\n"));
  }
  return text.finish();
}

std::string digis(const DigisView& digis, std::uint32_t event, std::uint64_t number) {
  Text text;
  for (std::uint32_t input = 0; input < input_count; ++input) {
    const std::uint32_t row = digis.cabling.row_of_input[input];
    if (row == CablingView::no_row) continue;
    const Range range = digis.of_row(event, row);
    for (std::uint32_t i = range.begin; i < range.end; ++i) {
      text.add(FMT_COMPILE("{} {} {} {} {}\n"), number, fed_of_input(input), channel_of_input(input),
               digis.strip[i] - digis.cabling.first_strip(row), digis.adc[i]);
    }
  }
  return text.finish();
}

std::string clusters(const ClustersView& clusters, std::uint32_t event, std::uint64_t number, bool with_barycenter) {
  Text text;
  for (std::uint32_t module = 0; module < clusters.shape.modules; ++module) {
    const Range range = clusters.of_module(event, module);
    for (std::uint32_t cluster = range.begin; cluster < range.end; ++cluster) {
      text.add(FMT_COMPILE("{} {} {}"), number, clusters.cabling.module_detid(module), clusters.first_strip[cluster]);
      const Range strips = clusters.amplitudes_of(cluster);
      for (std::uint32_t i = strips.begin; i < strips.end; ++i)
        text.add(FMT_COMPILE("{}{}"), i == strips.begin ? ' ' : ',', clusters.amplitudes[i]);
      if (with_barycenter) {
        text.add(FMT_COMPILE(" {} {:08x}"), clusters.charge(cluster),
                 std::bit_cast<std::uint32_t>(clusters.barycenter(cluster)));
      }
      text.add(FMT_COMPILE("\n"));
    }
  }
  return text.finish();
}

}  // namespace stripunpack::lines
