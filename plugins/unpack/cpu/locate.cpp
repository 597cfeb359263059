#include "plugins/unpack/cpu/locate.hpp"

#include <algorithm>
#include <array>

#include "plugins/unpack/cpu/crc.hpp"
#include "plugins/unpack/cpu/plain_channels.hpp"
#include "plugins/unpack/rules/channel_checks.hpp"

namespace stripunpack::cpu {
namespace {

class Locator {
 public:
  Locator(const RawEventView& raw, const CablingView& cabling, const UnpackConfig& config, const ChannelLocsView& locs,
          const Findings<Place::host>& findings, StagedDigis* staged, const Stream& stream)
      : raw_(raw),
        cabling_(cabling),
        policy_(config, cabling),
        rules_(mode_rules(config.legacy)),
        locs_(locs),
        status_(findings.status()),
        medians_(findings.medians()),
        staged_(staged),
        by_input_(make_host_unique<ChannelPlace[]>(input_count, stream)),
        starts_by_input_(make_host_unique<std::uint32_t[]>(input_count, stream)) {
    std::ranges::fill(span_of(starts_by_input_), 0);
  }

  void run() {
    locs_.digi_offsets[0] = 0;
    for (std::uint32_t event = 0; event < raw_.shape.events; ++event) {
      for (std::uint32_t fed_index = 0; fed_index < fed_count; ++fed_index)
        status_.feds[(event * fed_count) + fed_index] = locate_fed(event, fed_index);
      staged_ == nullptr ? sort_into_rows<false>(event) : sort_into_rows<true>(event);
    }
  }

 private:
  template <bool WithStarts>
  void sort_into_rows(std::uint32_t event) {
    constexpr std::uint32_t rows_per_line = 8;
    constexpr std::uint32_t rows_ahead = 256;
    const std::uint32_t rows = locs_.shape.rows;
    ChannelPlace* places = locs_.places.data() + (event * rows);
    std::uint32_t* offsets = &locs_.digi_offsets[event * rows];
    const auto* inputs = cabling_.input.data();
    const ChannelPlace* by_input = by_input_.get();
    const std::uint32_t* starts_by_input = starts_by_input_.get();
    std::uint32_t* starts = WithStarts ? staged_->starts(event) : nullptr;
    std::uint32_t digis = offsets[0];
#pragma GCC unroll 4
    for (std::uint32_t row = 0; row < rows; ++row) {
      if (row % rows_per_line == 0) {
        __builtin_prefetch(places + row + rows_ahead, 1);
        if (WithStarts) __builtin_prefetch(starts + row + rows_ahead, 1);
        __builtin_prefetch(offsets + row + rows_ahead, 1);
      }
      const std::uint32_t input = inputs[row];
      const ChannelPlace place = by_input[input];
      if (WithStarts) starts[row] = starts_by_input[input];
      places[row] = place;
      offsets[row + 1] = digis += place.digis();
    }
  }

  /// The buffer that will be read after that of a FED; any if there is none.
  const std::uint8_t* next_buffer(std::uint32_t event, std::uint32_t fed_index) const {
    while (++fed_index < fed_count) {
      const Fragment fragment = raw_.fragment(event, first_fed_id + fed_index);
      if (fragment.is_present() && cabling_.fed_is_cabled[fed_index]) return raw_.buffer(fragment).data();
    }
    return raw_.bytes.data();
  }

  Reason locate_fed(std::uint32_t event, std::uint32_t fed_index) {
    if (!cabling_.fed_is_cabled[fed_index]) return Reason::ok;
    const Fragment fragment = raw_.fragment(event, first_fed_id + fed_index);
    const Reason reason = fragment.is_present() ? check_fed(fragment, event, fed_index) : Reason::fed_missing;
    if (is_drop(reason)) std::fill_n(&by_input_[fed_index * channels_per_fed], channels_per_fed, ChannelPlace{});
    return reason == Reason::fed_missing && !cabling_.in_module_order() ? Reason::ok : reason;
  }

  /// Writes the places of all channels that have a row, unless the FED is dropped.
  Reason check_fed(Fragment fragment, std::uint32_t event, std::uint32_t fed_index) {
    const std::uint8_t* bytes = raw_.buffer(fragment).data();
    FedBuffer buffer(bytes, fragment.size);
    if (const Reason fault = buffer.open(); fault != Reason::ok) return fault;
    const Payload payload(buffer);
    std::array<ChannelExtent, channels_per_fed> extents;
    WalkedFed fed{buffer, rules_[buffer.mode()], 0, extents.data()};
    for (std::uint32_t unit = 0; unit < units_per_fed; ++unit)
      fed.present_units |= buffer.is_present(unit) ? 1U << unit : 0;
    const Walk walk = payload.find_channels(fed, extents.data());
    if (walk.fault != Reason::ok) return walk.fault;
    if (const Reason fault = check_frame(buffer, policy_.config); fault != Reason::ok) return fault;
    if (policy_.config.checks_crc() && crc_of(buffer, bytes) != buffer.stated_crc()) return Reason::bad_crc;
    if (policy_.config.makes_full_checks()) {
      if (const Reason fault = check_fully(fed, walk); fault != Reason::ok) return fault;
    }
    for (std::uint32_t unit = 0; unit < units_per_fed; ++unit)
      fed.flawless_units |= buffer.has_only_good_status(unit) ? 1U << unit : 0;
    fed.flawless_units &= fed.usable_units(policy_.config);
    check_channels(fed, payload, fragment.offset, event, fed_index * channels_per_fed);
    return fed.rule.is_unknown ? Reason::unknown_mode_as_scope : Reason::ok;
  }

  static Reason check_fully(const WalkedFed& fed, const Walk& walk) {
    if (walk.end != fed.buffer.payload_end()) return Reason::payload_length_mismatch;
    Reason first = Reason::ok;
    for (std::uint32_t unit = 0; unit < units_per_fed && first != Reason::packet_code_mismatch; ++unit) {
      if (const Reason fault = check_unit_fully(fed, unit); fault != Reason::ok) first = fault;
    }
    return first;
  }

  /// A bit for each channel of a unit that the headers may say to drop.
  std::uint32_t suspects(const WalkedFed& fed, std::uint32_t unit) const {
    if ((fed.flawless_units >> unit & 1U) != 0) return 0;
    if ((fed.usable_units(policy_.config) >> unit & 1U) == 0) return (1U << channels_per_unit) - 1;
    std::uint32_t bits = 0;
#pragma GCC unroll 12
    for (std::uint32_t place = 0; place < channels_per_unit; ++place)
      bits |= static_cast<std::uint32_t>(fed.buffer.status_faults(unit, place) != 0) << place;
    return bits;
  }

  void check_channels(const WalkedFed& fed, const Payload& payload, std::uint32_t fed_offset, std::uint32_t event,
                      std::uint32_t first_input) {
    const std::uint16_t* rows = &cabling_.row_of_input[first_input];
    ChannelPlace* places = &by_input_[first_input];
    const std::uint32_t first = (event * input_count) + first_input;
    ChannelSet suspected;
    for (std::uint32_t unit = 0; unit < units_per_fed; ++unit)
      suspected.add(unit * channels_per_unit, suspects(fed, unit));
    const FedWork work{fed,
                       payload,
                       fed_offset,
                       next_buffer(event, first_input / channels_per_fed),
                       rows,
                       places,
                       &starts_by_input_[first_input],
                       staged_};
    place_plain_channels(work, suspected).for_each([&](std::uint32_t channel) {
      const CheckedChannel checked = check_channel(fed, fed_offset, channel, policy_);
      places[channel] = checked.place;
      status_.channels[first + channel] = checked.reason;
    });
    for (std::uint32_t channel = 0; channel < channels_per_fed && policy_.config.medians; ++channel) {
      if (rows[channel] != CablingView::no_row)
        medians_.set(first + channel, medians_of(fed, channel, status_.channels[first + channel]));
    }
  }

  RawEventView raw_;
  CablingView cabling_;
  ChannelPolicy policy_;
  ModeRules rules_;
  ChannelLocsView locs_;
  StatusView status_;
  MediansView medians_;
  StagedDigis* staged_;  ///< null if nothing will be decoded
  /// Of one event. Collecting the places afterwards is faster than scattering them.
  host_ptr<ChannelPlace[]> by_input_;
  host_ptr<std::uint32_t[]> starts_by_input_;
};

}  // namespace

Located locate(const RawEventView& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
               const Stream& stream, StagedDigis* staged) {
  HostBlock<ChannelLocsView> locs({raw.shape.events, cabling->host().shape.rows}, stream);
  Findings<Place::host> findings(raw.shape.events, config.medians, stream);
  Locator(raw, cabling->host(), config, locs.view(), findings, staged, stream).run();
  return std::move(findings).finish(std::move(locs), cabling);
}

}  // namespace stripunpack::cpu
