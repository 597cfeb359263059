#include "io/import/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "dataformats/conditions_tables.hpp"
#include "dataformats/detid.hpp"
#include "dataformats/fed_layout.hpp"

namespace stripunpack::dumps {
namespace {

/// CMSSW stores noise in 9 bits, as tenths of a count.
constexpr float highest_noise = 51.15F;

float noise_of_tenths(float tenths) { return 0.1F * tenths; }

template <class T>
T checked(std::string_view what, T value, T least, T most) {
  if (value >= least && value <= most) return value;
  throw WrongValue(fmt::format("the {} {} is outside {}..{}", what, value, least, most));
}

std::size_t checked_strip(std::int64_t strip) {
  return checked<std::int64_t>("strip", strip, 0, max_strips_per_module - 1);
}

}  // namespace

std::int64_t pairs_of(std::uint32_t detid) {
  const std::uint32_t layer = detid >> 14U & 7U;
  const std::uint32_t tid_ring = detid >> 9U & 3U;
  const std::uint32_t tec_ring = detid >> tec_ring_shift & 7U;
  const bool has_three = (is_in(Subdetector::tib, detid) && layer <= 2) ||
                         (is_in(Subdetector::tid, detid) && tid_ring <= 2) ||
                         (is_in(Subdetector::tob, detid) && layer >= 5) ||
                         (is_in(Subdetector::tec, detid) && (tec_ring <= 2 || tec_ring == 5));
  return has_three ? 3 : 2;
}

void Findings::connect(const Connection& connection, const std::string& place) {
  ++file.counts["connections"];
  const auto [entry, is_new] =
      row_of_channel_.emplace(std::pair(connection.fed, connection.channel), connections.size());
  if (is_new) {
    if (connections.size() == input_count)
      throw WrongValue(fmt::format("there are more than the {} FED channels", input_count));
    connections.push_back(connection);
    places.push_back(place);
  } else if (const Connection& earlier = connections[entry->second];
             earlier.detid != connection.detid || earlier.pair != connection.pair) {
    throw WrongValue(fmt::format("FED {} channel {} has pair {} of detid {} here, but pair {} of detid {} at {}",
                                 connection.fed, connection.channel, connection.pair, connection.detid, earlier.pair,
                                 earlier.detid, places[entry->second]));
  }
}

void Findings::connect_laser(std::int64_t fed, std::int64_t channel, std::int64_t detid, std::int64_t laser,
                             const std::string& place) {
  checked<std::int64_t>("laser channel", laser, 1, 3);
  if (!is_strip_detid(detid)) throw WrongValue(fmt::format("{} is not the detid of a strip module", detid));
  const std::int64_t pairs = pairs_of(detid);
  if (pairs == 2 && laser == 2) throw WrongValue(fmt::format("detid {} has four APVs, and so no middle pair", detid));
  connect({fed, channel, detid, std::min(laser, pairs) - 1}, place);
}

ModuleValues& Findings::module(std::int64_t detid) {
  checked<std::int64_t>("detid", detid, 1, 0xFFFFFFFE);
  if (modules.size() > input_count)
    throw WrongValue(fmt::format("there are more modules than the {} FED channels", input_count));
  return modules[detid];
}

void Findings::set_noise(std::int64_t detid, std::int64_t strip, float noise) {
  ++file.counts["noise values"];
  module(detid).noise[checked_strip(strip)] = noise;
}

void Findings::set_printed_noise(std::int64_t detid, std::int64_t strip, float noise) {
  set_noise(detid, strip, noise_of_tenths(std::round(10 * checked("noise", noise, 0.0F, highest_noise))));
}

void Findings::set_pedestal(std::int64_t detid, std::int64_t strip, float pedestal) {
  ++file.counts["pedestals"];
  if (pedestal < highest_noise && pedestal != std::floor(pedestal)) ++file.pedestals_like_noise;
  module(detid).pedestal[checked_strip(strip)] =
      static_cast<std::uint16_t>(checked<float>("pedestal", std::floor(pedestal), 0, fed::adc_mask));
}

void Findings::set_strip(Role quantity, std::int64_t detid, std::int64_t strip, float value) {
  if (quantity == Role::noise) {
    set_printed_noise(detid, strip, value);
  } else {
    set_pedestal(detid, strip, value);
  }
}

void Findings::set_channel(Role quantity, std::int64_t fed, std::int64_t channel, std::span<const float> values) {
  const auto row = row_of_channel_.find({fed, channel});
  if (row == row_of_channel_.end()) {
    ++file.counts["channels that are not cabled"];
    return;
  }
  const Connection& connection = connections[row->second];
  std::int64_t strip = checked<std::int64_t>("pair", connection.pair, 0, max_pairs_per_module - 1) * strips_per_channel;
  for (const float value : values) set_strip(quantity, connection.detid, strip++, value);
}

void Findings::set_stored(Role quantity, std::int64_t detid, std::span<const std::uint16_t> values) {
  if (values.size() > max_strips_per_module)
    throw WrongValue(fmt::format("detid {} has {} strips, more than any module", detid, values.size()));
  ModuleValues& known = module(detid);
  file.counts[quantity == Role::noise ? "noise values" : "pedestals"] += values.size();
  if (quantity == Role::noise) {
    std::ranges::transform(values, known.noise.begin(), noise_of_tenths);
  } else {
    std::ranges::copy(values, known.pedestal.begin());
  }
}

void Findings::set_gain(Gain kind, std::int64_t detid, std::int64_t apv, float gain) {
  ModuleValues& values = module(detid);
  checked<std::int64_t>("APV", apv, 0, ModuleValues::apvs - 1);
  if (kind == Gain::product) {
    ++file.counts["gains"];
    values.gain[apv] = gain;
    values.g1[apv] = values.g2[apv] = std::nullopt;
  } else {
    ++file.counts[kind == Gain::g1 ? "G1 values" : "G2 values"];
    (kind == Gain::g1 ? values.g1 : values.g2)[apv] = gain;
    if (is_usable_gain(gain)) file.gains[kind == Gain::g1 ? 0 : 1].push_back(gain);
  }
}

void Findings::mark_none() {
  has_quality = true;
  file.counts.emplace("bad strips", 0);
}

void Findings::mark_strips(std::int64_t detid, std::int64_t first, std::int64_t count) {
  has_quality = true;
  ModuleValues& values = module(detid);
  const std::size_t begin = checked_strip(first);
  const std::size_t end =
      std::min<std::size_t>(begin + checked<std::int64_t>("number of strips", count, 0, 1023), max_strips_per_module);
  file.counts["bad strips"] += end - begin;
  for (std::size_t strip = begin; strip < end; ++strip) values.bad.set(strip);
}

void Findings::mark_module(std::int64_t detid) {
  has_quality = true;
  ++file.counts["bad modules"];
  module(detid).is_bad = true;
}

}  // namespace stripunpack::dumps
