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

std::string digis(const DigisView& digis, Event event) {
  Text text;
  for (std::uint32_t input = 0; input < input_count; ++input) {
    const std::uint32_t row = digis.cabling.row_of_input[input];
    if (row == CablingView::no_row) continue;
    const Range range = digis.of_row(event.in_batch, row);
    for (std::uint32_t i = range.begin; i < range.end; ++i) {
      text.add(FMT_COMPILE("{} {} {} {} {}\n"), event.number, fed_of_input(input), channel_of_input(input),
               digis.strip[i] - digis.cabling.first_strip(row), digis.adc[i]);
    }
  }
  return text.finish();
}

std::string module_digis(const DigisView& digis, Event event) {
  Text text;
  for (std::uint32_t module = 0; module < digis.cabling.shape.modules; ++module) {
    const Range range = digis.of_module(event.in_batch, module);
    for (std::uint32_t i = range.begin; i < range.end; ++i) {
      text.add(FMT_COMPILE("{} {} {} {}\n"), event.number, digis.cabling.module_detid(module), digis.strip[i],
               digis.adc[i]);
    }
  }
  return text.finish();
}

std::string status(const StatusView& status, Event event) {
  Text text;
  for (std::uint32_t fed_id = first_fed_id; is_strip_fed(fed_id); ++fed_id) {
    const auto add = [&](std::int64_t channel, Reason reason) {
      if (reason == Reason::ok || reason == Reason::fed_missing) return;
      text.add(FMT_COMPILE("{} {} {} {} {}\n"), event.number, fed_id, channel, is_drop(reason) ? "drop" : "warn",
               name_of(reason));
    };
    add(-1, status.of_fed(event.in_batch, fed_id));
    for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel)
      add(channel, status.of_input(event.in_batch, input_of(fed_id, channel)));
  }
  return text.finish();
}

std::string bad_modules(const StatusView& status, Event event) {
  Text text;
  for (std::uint32_t row = 0; row < status.cabling.shape.rows; ++row) {
    const Reason reason = status.loss(event.in_batch, row);
    if (reason == Reason::ok) continue;
    text.add(FMT_COMPILE("{} {} {} {}\n"), event.number, status.cabling.detid[row], status.cabling.pair[row],
             name_of(reason));
  }
  return text.finish();
}

std::string medians(const MediansView& medians, Event event) {
  Text text;
  for (std::uint32_t input = 0; input < input_count; ++input) {
    const MedianPair pair = medians.of_input(event.in_batch, input);
    if (!pair.is_present()) continue;
    text.add(FMT_COMPILE("{} {} {} {} {}\n"), event.number, fed_of_input(input), channel_of_input(input), pair.apv0,
             pair.apv1);
  }
  return text.finish();
}

std::string clusters(const ClustersView& clusters, Event event, bool with_barycenter) {
  Text text;
  for (std::uint32_t module = 0; module < clusters.shape.modules; ++module) {
    const Range range = clusters.of_module(event.in_batch, module);
    for (std::uint32_t cluster = range.begin; cluster < range.end; ++cluster) {
      text.add(FMT_COMPILE("{} {} {}"), event.number, clusters.cabling.module_detid(module),
               clusters.first_strip[cluster]);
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
