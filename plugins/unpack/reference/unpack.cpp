#include "plugins/unpack/reference/unpack.hpp"

#include <vector>

#include "plugins/unpack/reference/channel.hpp"

namespace stripunpack::reference {
namespace {

/// Reads FEDs one by one, and then puts their digis in the order of the cabling.
class Collector {
 public:
  Collector(const RawEventView& raw, const CablingView& cabling, const UnpackConfig& config,
            const Findings<Place::host>& findings)
      : raw_(raw),
        cabling_(cabling),
        config_(config),
        status_(findings.status()),
        medians_(findings.medians()),
        rows_(std::size_t{raw.shape.events} * cabling.shape.rows) {
    digis_.reserve(raw.shape.bytes);
  }

  void read_fed(std::uint32_t event, std::uint32_t fed_index) {
    Reason& verdict = status_.feds[(event * fed_count) + fed_index];
    const Fragment fragment = raw_.fragment(event, first_fed_id + fed_index);
    verdict = Reason::ok;
    if (!cabling_.fed_is_cabled[fed_index]) return;
    if (!fragment.is_present()) {
      if (cabling_.in_module_order()) verdict = Reason::fed_missing;
      return;
    }
    const Buffer buffer(raw_.buffer(fragment), config_);
    verdict = buffer.verdict();
    if (verdict != Reason::ok) return;
    if (config_.legacy && is_unknown_legacy_mode(buffer.mode())) verdict = Reason::unknown_mode_as_scope;
    for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel) {
      const std::uint32_t input = input_of(first_fed_id + fed_index, channel);
      if (cabling_.row_of_input[input] == CablingView::no_row) continue;
      read_channel(buffer, channel, config_, channel_);
      keep_channel(event, input, fragment, buffer);
    }
  }

  HostBlock<DigisView> in_row_order(ChannelLocsView locs, const Stream& stream) const {
    HostBlock<DigisView> block({raw_.shape.events, cabling_.shape.rows, static_cast<std::uint32_t>(digis_.size())},
                               stream);
    DigisView out = block.view();
    std::uint32_t next = 0;
    for (std::uint32_t row = 0; row < rows_.size(); ++row) {
      out.offsets[row] = locs.digi_offsets[row] = next;
      locs.places[row] = rows_[row].place;
      out.kind[row] = rows_[row].place.kind();
      out.packing[row] = rows_[row].place.packing();
      const std::uint32_t first_strip = cabling_.first_strip(row % cabling_.shape.rows);
      for (std::uint32_t i = rows_[row].digis.begin; i < rows_[row].digis.end; ++i, ++next) {
        out.strip[next] = first_strip + digis_[i].strip;
        out.adc[next] = digis_[i].adc;
      }
    }
    out.offsets[rows_.size()] = locs.digi_offsets[rows_.size()] = next;
    return block;
  }

 private:
  struct Row {
    Range digis{};
    ChannelPlace place;
  };

  void keep_channel(std::uint32_t event, std::uint32_t input, Fragment fragment, const Buffer& buffer) {
    status_.channels[(event * input_count) + input] = channel_.reason;
    if (config_.medians) medians_.set((event * input_count) + input, channel_.medians);
    // Samples in time have no place in a module.
    const bool wants_scope = config_.reader == ReaderKind::digi && !cabling_.in_module_order();
    if (channel_.digis.empty() || (channel_.kind == ChannelKind::scope && !wants_scope)) return;
    const auto begin = static_cast<std::uint32_t>(digis_.size());
    digis_.insert(digis_.end(), channel_.digis.begin(), channel_.digis.end());
    rows_[(event * cabling_.shape.rows) + cabling_.row_of_input[input]] = {
        {begin, static_cast<std::uint32_t>(digis_.size())},
        ChannelPlace(fragment.offset + buffer.position_of(channel_.used), channel_.used.size(), channel_.digis.size(),
                     channel_.kind, channel_.packing, buffer.flip())};
  }

  RawEventView raw_;
  CablingView cabling_;
  UnpackConfig config_;
  StatusView status_;
  MediansView medians_;
  Channel channel_;
  std::vector<Digi> digis_;  ///< in the order of reading
  std::vector<Row> rows_;
};

}  // namespace

Unpacked unpack(RawEvent& event_bytes, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
                FaultTally& faults, const Stream& stream) {
  const RawEventView& raw = event_bytes.host();
  Findings<Place::host> findings(raw.shape.events, config.medians, stream);
  Collector collector(raw, cabling->host(), config, findings);
  for (std::uint32_t event = 0; event < raw.shape.events; ++event) {
    for (std::uint32_t fed_index = 0; fed_index < fed_count; ++fed_index) collector.read_fed(event, fed_index);
  }
  faults.add(findings.status());
  HostBlock<ChannelLocsView> locs({raw.shape.events, cabling->host().shape.rows}, stream);
  Digis digis(collector.in_row_order(locs.view(), stream), cabling);
  return {std::move(findings).finish(std::move(locs), cabling), std::move(digis)};
}

}  // namespace stripunpack::reference
