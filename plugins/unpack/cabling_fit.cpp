#include "plugins/unpack/cabling_fit.hpp"

#include <fmt/core.h>

#include "cuda_utils/context.hpp"
#include "plugins/unpack/cpu/locate.hpp"

namespace stripunpack {

std::optional<CablingFit> CablingFit::measure(const RawEventView& raw, const Conditions& conditions, bool legacy) {
  // A run may have no hits for a long time, so what each look needs is kept.
  thread_local const Stream stream = Context().make_stream();
  thread_local const auto all_inputs = Cabling::in_fed_order(stream);
  const CablingView& cabling = conditions.cabling()->host();
  CablingFit fit{conditions.origin()};
  for (std::uint32_t event = 0; event < raw.shape.events; ++event) {
    const RawEventView one{{1, raw.shape.bytes}, raw.fragments.slice(event * fed_count, fed_count), raw.bytes};
    const Located located =
        cpu::locate(one, all_inputs, {.reader = ReaderKind::cluster, .crc = false, .legacy = legacy}, stream);
    const Column<ChannelPlace> places = located.locs.host().places;
    for (std::uint32_t input = 0; input < input_count; ++input) {
      if (places[input].digis() == 0) continue;
      ++fit.channels_with_hits;
      if (cabling.row_of_input[input] == CablingView::no_row) fit.uncabled_inputs.push_back(input);
    }
    if (fit.channels_with_hits != 0) return fit;
  }
  return std::nullopt;
}

std::string CablingFit::judge(bool may_be_partial) const {
  constexpr std::size_t most_channels = 1000;
  constexpr std::size_t most_percent = 5;
  constexpr std::size_t most_named = 5;

  const std::size_t count = uncabled_inputs.size();
  if (count == 0) return "";
  std::string text = fmt::format(
      "{} of the {} channels with hits in the first event that has any are not cabled in {}, so their hits are lost:",
      count, channels_with_hits, origin);
  for (std::size_t i = 0; i < std::min(count, most_named); ++i) {
    text += fmt::format("{} FED {} channel {}", i == 0 ? "" : ",", fed_of_input(uncabled_inputs[i]),
                        channel_of_input(uncabled_inputs[i]));
  }
  if (count > most_named) text += " and more";
  if (may_be_partial || count <= most_channels || 100 * count <= most_percent * channels_with_hits) return text;
  throw ConfigError(
      text +
      ". Give the cabling of these data, or --partial-cabling (the key `partial_cabling`) if only a part is wanted");
}

}  // namespace stripunpack
