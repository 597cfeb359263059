#include "app/inspect_fed.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "plugins/unpack/reference/buffer.hpp"
#include "plugins/unpack/rules/fed_buffer.hpp"
#include "support/bytes.hpp"

namespace stripunpack {
namespace {

using Fields = std::vector<std::pair<std::string, std::string>>;

constexpr std::array mode_names{"invalid",      "scope",         "virgin_raw",      "lite10",          "lite10_cm",
                                "lite8_topbot", "processed_raw", "lite8_topbot_cm", "lite8_cm",        "lite8_botbot",
                                "zs",           "zs_fake",       "lite8",           "lite8_botbot_cm", "spy",
                                "premix"};

std::string hex(std::uint32_t value) { return fmt::format("{:#04x}", value); }

void add_frame(Fields& fields, std::uint64_t header, std::uint64_t trailer) {
  namespace daq = fed::daq_header;
  namespace end = fed::trailer;
  fields.insert(fields.end(), {{"header_marker", hex(daq::Marker::of(header))},
                               {"event_type", std::to_string(daq::EventType::of(header))},
                               {"trigger", std::to_string(daq::Trigger::of(header))},
                               {"bunch_crossing", std::to_string(daq::Crossing::of(header))},
                               {"source_id", std::to_string(daq::SourceId::of(header))},
                               {"trailer_marker", hex(end::Marker::of(trailer))},
                               {"words", std::to_string(end::Words::of(trailer))},
                               {"crc", hex(end::Crc::of(trailer))},
                               {"throttling", hex(end::Throttling::of(trailer))}});
}

void add_tracker_header(Fields& fields, std::uint64_t word) {
  namespace tracker = fed::tracker_header;
  fields.insert(fields.end(), {{"buffer_format", hex(tracker::Format::of(word))},
                               {"emulator_address", std::to_string(tracker::EmulatorAddress::of(word))},
                               {"address_good_mask", hex(tracker::AddressGoodMask::of(word))},
                               {"enable_mask", hex(tracker::EnableMask::of(word))},
                               {"overflow_mask", hex(tracker::OverflowMask::of(word))}});
}

void add_channels(Fields& fields, const reference::Buffer& buffer) {
  for (std::uint32_t unit = 0; unit < units_per_fed; ++unit) {
    std::vector<std::string> lengths;
    for (std::uint32_t channel = unit * channels_per_unit; channel < (unit + 1) * channels_per_unit; ++channel) {
      const Reason reason = buffer.channel_status(channel);
      lengths.push_back(reason == Reason::ok ? std::to_string(buffer.channel_bytes(channel).size())
                                             : std::string(name_of(reason)));
    }
    fields.emplace_back(fmt::format("unit_{}_channel_bytes", unit), fmt::to_string(fmt::join(lengths, " ")));
  }
}

/// Gives `use` the buffer, opened, and what came of that. Only the headers are copied to where they are aligned.
template <class Use>
auto with_buffer(std::span<const std::uint8_t> bytes, std::size_t needed, Use use) {
  std::vector<std::uint64_t> words((needed / fed::word_bytes) + 1);
  auto* aligned = reinterpret_cast<std::uint8_t*>(words.data());
  std::ranges::copy(bytes.first(std::min(needed, bytes.size())), aligned);
  FedBuffer buffer(aligned, bytes.size());
  const Reason reason = buffer.open();
  return use(buffer, reason);
}

}  // namespace

std::string readout_of(const FedData& fed) {
  return with_buffer(fed.bytes, fed::frame_bytes, [](const FedBuffer& buffer, Reason reason) {
    if (reason != Reason::ok) return fmt::format("unreadable: {}", name_of(reason));
    return fmt::format("{}, {} header", mode_names[static_cast<std::size_t>(buffer.mode())],
                       buffer.has_full_debug_header() ? "full-debug" : "APV-error");
  });
}

Fields decode_headers(const FedData& fed, const UnpackConfig& config) {
  Fields fields{{"bytes", std::to_string(fed.bytes.size())}};
  with_buffer(fed.bytes, fed.bytes.size(), [&](const FedBuffer& buffer, Reason reason) {
    if (is_strip_fed(fed.id) && reason == Reason::ok) {
      add_frame(fields, buffer.daq_header(), buffer.trailer());
      add_tracker_header(fields, buffer.tracker_header());
    } else if (fed.bytes.size() >= std::size_t{2} * fed::word_bytes) {
      add_frame(fields, load<std::uint64_t>(fed.bytes, 0), load<std::uint64_t>(fed.bytes.last(fed::word_bytes), 0));
    }
  });
  if (!is_strip_fed(fed.id)) return fields;
  const reference::Buffer buffer(fed.bytes, config);
  fields.emplace_back("readout", readout_of(fed));
  fields.emplace_back("verdict", name_of(buffer.verdict()));
  if (buffer.verdict() == Reason::ok) add_channels(fields, buffer);
  return fields;
}

}  // namespace stripunpack
