#include "plugins/generate/simulator.hpp"

#include <algorithm>

#include "dataformats/fed_buffers.hpp"
#include "plugins/generate/detector.hpp"
#include "plugins/generate/pack_channel.hpp"
#include "plugins/generate/pack_fed.hpp"

namespace stripunpack {
namespace {

constexpr std::uint32_t scope_samples = 280;
constexpr float mean_width = 3.3F;

/// Mostly 1 to 4 strips, with a long tail from slanted tracks.
std::uint32_t draw_width(Random& random) {
  std::uint32_t width = 1;
  const double goes_on = random.chance(0.07) ? 0.92 : 0.62;
  while (random.chance(goes_on)) ++width;
  return width;
}

std::uint16_t draw_adc(bool at_edge, Random& random) {
  if (random.chance(0.035)) return std::min(random.between(250, 1080), fed::adc_mask);
  if (random.chance(0.01)) return random.below(8);
  return at_edge ? random.between(8, 70) : random.between(20, 130);
}

/// Hits in rising order. `particles` is their mean number.
void draw_hits(float particles, Random& random, std::vector<Hit>& hits) {
  constexpr std::uint32_t stretch = 32;
  const double per_stretch = particles * stretch / strips_per_channel;
  const auto tries = static_cast<std::uint32_t>(2 * per_stretch) + 1;
  hits.clear();
  for (std::uint32_t i = 0; i < tries * strips_per_channel / stretch; ++i) {
    if (!random.chance(per_stretch / tries)) continue;
    const std::uint32_t first = ((i * stretch) + random.below(stretch)) / tries;
    const std::uint32_t end = std::min(first + draw_width(random), strips_per_channel);
    for (std::uint32_t strip = std::max(first, hits.empty() ? 0 : hits.back().strip + 1U); strip < end; ++strip) {
      hits.push_back({static_cast<std::uint16_t>(strip), draw_adc(strip == first || strip + 1 == end, random)});
    }
  }
}

/// The baseline of an APV that a highly ionising particle has hit: lowered, tilted, and with a trough and a step.
class BentBaseline {
 public:
  explicit BentBaseline(Random& random)
      : level_(-static_cast<float>(random.between(20, 110))),
        slope_(0.2F * random.normal()),
        trough_strip_(static_cast<float>(random.below(strips_per_apv))),
        trough_width_(static_cast<float>(random.between(3, 40))),
        trough_depth_(static_cast<float>(random.below(90))),
        step_strip_(random.below(4 * strips_per_apv)),
        step_(40 * random.normal()) {}

  float at(std::uint32_t strip) const {
    const float distance = (static_cast<float>(strip) - trough_strip_) / trough_width_;
    return level_ + (slope_ * static_cast<float>(strip)) - (trough_depth_ / (1 + (distance * distance))) +
           (strip >= step_strip_ ? step_ : 0);
  }

 private:
  float level_;
  float slope_;
  float trough_strip_;
  float trough_width_;
  float trough_depth_;
  std::uint32_t step_strip_;
  float step_;
};

/// What a FED sends for a strip whose value is so far above its pedestal.
std::uint16_t digitise(float value, ChannelKind kind, float pedestal) {
  if (kind == ChannelKind::virgin_raw) value += pedestal;
  if (kind == ChannelKind::zero_suppressed) value = (value + 1024) / 2;
  return static_cast<std::uint16_t>(std::clamp<float>(value + 0.5F, 0, fed::adc_mask));
}

/// A value for each strip or sample: the hits, on a baseline and the noise of the conditions, and in virgin raw on the
/// pedestals. A pedestal is a strip's mean, so there the common mode averages to 0.
///
/// A hybrid FED's values are halved around 512, and it keeps only the hits of an APV that is not bent.
std::vector<Hit> add_baseline(std::span<const Hit> hits, ChannelKind kind, std::uint32_t input, float bent_share,
                              Random& random) {
  const bool is_hybrid = kind == ChannelKind::zero_suppressed;
  std::optional<simulated::ChannelCalibration> calibration;
  std::vector<Hit> values;
  auto hit = hits.begin();
  const std::uint32_t strips = kind == ChannelKind::scope ? scope_samples : strips_per_channel;
  for (std::uint32_t first = 0; first < strips; first += strips_per_apv) {
    const auto common_mode = static_cast<float>(random.below(21)) + (kind == ChannelKind::virgin_raw ? -10.0F : 30.0F);
    std::optional<BentBaseline> bent;
    if (bent_share > 0 && random.chance(bent_share)) bent.emplace(random);
    if (is_hybrid && !bent) {
      for (; hit != hits.end() && hit->strip < first + strips_per_apv; ++hit) values.push_back(*hit);
      continue;
    }
    if (!calibration) calibration = simulated::calibration(input);
    for (std::uint32_t strip = first; strip < std::min(first + strips_per_apv, strips); ++strip) {
      float value = bent ? bent->at(strip - first) : common_mode;
      value += calibration->noise[strip % strips_per_channel] * random.normal();
      if (hit != hits.end() && hit->strip == strip) value += static_cast<float>((hit++)->adc);
      const float pedestal = calibration->pedestals[strip % strips_per_channel];
      values.push_back({static_cast<std::uint16_t>(strip), digitise(value, kind, pedestal)});
    }
  }
  return values;
}

}  // namespace

void SimulatorConfig::make_hybrid() {
  readout = *std::ranges::find(readouts, "zs10", &Readout::name);
  bent = 0.05F;
}

FedContent simulate_content(const SimulatorConfig& config, std::uint64_t event, std::uint32_t fed_id, Random& random) {
  const Readout readout = config.readout.value_or(readouts[random.below(readouts.size())]);
  const std::uint32_t cabled = simulated::cabled_channels(fed_id);
  const std::uint32_t units = divide_up(cabled, channels_per_unit);
  FedContent content{.id = fed_id,
                     .trigger = static_cast<std::uint32_t>(event + 1),
                     .mode = readout.mode,
                     .header = config.header.value_or(static_cast<fed::HeaderType>(random.between(1, 2))),
                     .format = config.format.value_or(static_cast<fed::BufferFormat>(random.below(3))),
                     .units = static_cast<std::uint8_t>((1U << units) - 1)};
  // Inner layers are busier than outer ones: FEDs have from 0.5 to 1.5 times the mean.
  const float busyness = 0.5F + (static_cast<float>(fed_id * 7 % 11) / 10);
  std::vector<Hit> hits;
  for (std::uint32_t channel = 0; channel < units * channels_per_unit; ++channel) {
    draw_hits(channel < cabled ? busyness * config.occupancy * strips_per_channel / mean_width : 0, random, hits);
    const float bent = channel < cabled ? config.bent : 0;
    if (readout.kind != ChannelKind::zero_suppressed || (readout.packing == fed::Packing::bits10 && bent > 0))
      hits = add_baseline(hits, readout.kind, input_of(fed_id, channel), bent, random);
    const MedianPair medians{static_cast<std::uint16_t>(random.between(100, 160)),
                             static_cast<std::uint16_t>(random.between(100, 160))};
    content.channels[channel].bytes = pack_channel(readout, hits, medians);
    if (channel >= cabled) content.channels[channel].status = fed::full_debug::no_apv_errors;  // no light, so no lock
  }
  return content;
}

std::vector<std::uint8_t> simulate_fed(const SimulatorConfig& config, std::uint64_t event, std::uint32_t fed_id) {
  Random random(config.seed, (event * fed_count) + fed_id - first_fed_id);
  FedContent content = simulate_content(config, event, fed_id, random);
  return random.chance(config.damage) ? pack_damaged_fed(std::move(content), config.frame_damage, random)
                                      : pack_fed(content);
}

std::uint64_t estimate_event_bytes(const SimulatorConfig& config) {
  const bool is_suppressed = config.readout && config.readout->kind == ChannelKind::zero_suppressed;
  const float bytes_per_strip = is_suppressed ? 0.03F + (2 * config.occupancy) + config.bent : 2;
  return 1 + static_cast<std::uint64_t>(bytes_per_strip *
                                        static_cast<float>(config.feds * channels_per_fed * strips_per_channel));
}

RawEvent simulate_events(const SimulatorConfig& config, std::uint64_t first, std::uint32_t count,
                         const Stream& stream) {
  std::vector<FedBuffers> events(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    for (std::uint32_t id = first_fed_id; id < first_fed_id + config.feds; ++id)
      events[i].emplace_back(id, simulate_fed(config, first + i, id));
  }
  return gather_events(events, 0, count, stream);
}

}  // namespace stripunpack
