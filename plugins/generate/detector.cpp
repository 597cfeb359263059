#include "plugins/generate/detector.hpp"

#include <array>
#include <vector>

#include "dataformats/detid.hpp"
#include "plugins/generate/random.hpp"

namespace stripunpack::simulated {
namespace {

constexpr std::uint32_t pair_count = 36392;

struct SensorModule {
  std::uint32_t detid;
  std::uint32_t pairs;
};

/// Modules that are mounted together, and so get neighbouring FED channels: a string, a rod, or a part of a ring.
using Structure = std::vector<SensorModule>;

/// `count` places, numbered from bit 2 of the detid. A double-sided place has two modules.
Structure structure(std::uint32_t detid, std::uint32_t count, bool double_sided, std::uint32_t pairs) {
  Structure modules;
  for (std::uint32_t place = 1; place <= count; ++place) {
    modules.push_back({detid | place << 2U | (double_sided ? 1 : 0), pairs});
    if (double_sided) modules.push_back({detid | place << 2U | 2U, pairs});
  }
  return modules;
}

// In these four, `side` is the end of the detector and `face` the side of a layer, ring or wheel. Both are 1 or 2.

void add_tib(std::uint32_t side, std::uint32_t face, std::vector<Structure>& all) {
  constexpr std::array<std::array<std::uint32_t, 2>, 4> strings{{{26, 30}, {34, 38}, {44, 46}, {52, 56}}};
  for (std::uint32_t layer = 1; layer <= strings.size(); ++layer) {
    for (std::uint32_t string = 1; string <= strings[layer - 1][face - 1]; ++string) {
      const std::uint32_t detid =
          detid_base(Subdetector::tib) | layer << 14U | side << 12U | face << 10U | string << 4U;
      all.push_back(structure(detid, 3, layer <= 2, layer <= 2 ? 3 : 2));
    }
  }
}

void add_tid(std::uint32_t side, std::uint32_t face, std::vector<Structure>& all) {
  for (std::uint32_t wheel = 1; wheel <= 3; ++wheel) {
    for (std::uint32_t ring = 1; ring <= 3; ++ring) {
      const std::uint32_t detid = detid_base(Subdetector::tid) | side << 13U | wheel << 11U | ring << 9U | face << 7U;
      all.push_back(ring <= 2 ? structure(detid, 12, true, 3) : structure(detid, 20, false, 2));
    }
  }
}

void add_tob(std::uint32_t side, std::vector<Structure>& all) {
  constexpr std::array<std::uint32_t, 6> rods{42, 48, 54, 60, 66, 74};
  for (std::uint32_t layer = 1; layer <= rods.size(); ++layer) {
    for (std::uint32_t rod = 1; rod <= rods[layer - 1]; ++rod) {
      const std::uint32_t detid = detid_base(Subdetector::tob) | layer << 14U | side << 12U | rod << 5U;
      all.push_back(structure(detid, 6, layer <= 2, layer <= 4 ? 2 : 3));
    }
  }
}

void add_tec(std::uint32_t side, std::uint32_t face, std::vector<Structure>& all) {
  constexpr std::array<std::array<std::uint32_t, 2>, 7> places{
      {{1, 2}, {1, 2}, {2, 3}, {3, 4}, {3, 2}, {3, 4}, {5, 5}}};
  constexpr std::array<std::uint32_t, 9> first_ring{1, 1, 1, 2, 2, 2, 3, 3, 4};
  for (std::uint32_t wheel = 1; wheel <= first_ring.size(); ++wheel) {
    for (std::uint32_t petal = 1; petal <= 8; ++petal) {
      for (std::uint32_t ring = first_ring[wheel - 1]; ring <= places.size(); ++ring) {
        const std::uint32_t detid = detid_base(Subdetector::tec) | side << 18U | wheel << 14U | face << 12U |
                                    petal << 8U | ring << tec_ring_shift;
        const bool double_sided = ring <= 2 || ring == 5;
        all.push_back(structure(detid, places[ring - 1][face - 1], double_sided, double_sided ? 3 : 2));
      }
    }
  }
}

std::vector<Structure> all_structures() {
  std::vector<Structure> all;
  for (const std::uint32_t side : {1, 2}) {
    add_tob(side, all);
    for (const std::uint32_t face : {1, 2}) {
      add_tib(side, face, all);
      add_tid(side, face, all);
      add_tec(side, face, all);
    }
  }
  return all;
}

/// Fills the FEDs one after another, so that some modules end up on two. A quarter have their pairs reversed.
std::vector<Connection> lay_cables() {
  Random random(0);
  std::vector<Structure> structures = all_structures();
  random.shuffle(structures);
  std::vector<Connection> connections;
  std::uint32_t fed_id = first_fed_id;
  std::uint32_t channel = 0;
  for (const Structure& modules : structures) {
    for (const auto [detid, pairs] : modules) {
      const bool reversed = random.chance(0.25);
      for (std::uint32_t i = 0; i < pairs; ++i) {
        connections.push_back({fed_id, channel, detid, reversed ? pairs - 1 - i : i});
        channel = (channel + 1) % cabled_channels(fed_id);
        if (channel == 0) ++fed_id;
      }
    }
  }
  return connections;
}

}  // namespace

std::uint32_t cabled_channels(std::uint32_t fed_id) {
  return (pair_count / fed_count) + (fed_id - first_fed_id < pair_count % fed_count ? 1 : 0);
}

ChannelCalibration calibration(std::uint32_t input) {
  const auto quiet_or_noisy = [](std::uint32_t usual, std::uint32_t strip) {
    return strip % 2 == 0 ? usual * 3 / 10 : usual * 5 / 2;
  };
  Random random(1, input);
  ChannelCalibration channel;
  for (std::uint32_t apv = 0; apv < apvs_per_channel; ++apv) {
    channel.gain[apv] = static_cast<float>(random.between(850, 1250)) / 1000;
    const std::uint32_t tenths = random.between(30, 55);
    const bool is_bad_apv = random.chance(0.003);
    std::uint32_t bad_left = is_bad_apv ? strips_per_apv : 0;
    for (std::uint32_t strip = apv * strips_per_apv; strip < (apv + 1) * strips_per_apv; ++strip) {
      if (bad_left == 0 && random.chance(0.004)) bad_left = random.chance(0.8) ? 1 : random.between(2, 6);
      channel.bad[strip] = bad_left != 0 ? 1 : 0;
      if (bad_left != 0) --bad_left;
      std::uint32_t own = tenths + random.below(8);
      if (channel.bad[strip] != 0 && !is_bad_apv) own = quiet_or_noisy(own, strip);
      channel.noise[strip] = 0.1F * static_cast<float>(own);
      channel.pedestals[strip] = 100 + (input * 37 % 64) + (strip * 29 % 41);
    }
  }
  return channel;
}

ConditionsTables conditions(std::uint32_t feds) {
  ConditionsTables tables{.connections = lay_cables(), .origin = "the generated conditions"};
  std::erase_if(tables.connections,
                [&](const Connection& connection) { return connection.fed >= first_fed_id + feds; });
  const auto append = [](auto& table, const auto& row) { table.insert(table.end(), row.begin(), row.end()); };
  for (const Connection& connection : tables.connections) {
    const ChannelCalibration channel = calibration(input_of(connection.fed, connection.channel));
    append(tables.gain, channel.gain);
    append(tables.noise, channel.noise);
    append(tables.bad, channel.bad);
    append(tables.pedestals, channel.pedestals);
  }
  return tables;
}

}  // namespace stripunpack::simulated
