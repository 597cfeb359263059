#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "dataformats/cabling.hpp"

namespace stripunpack::dumps {

/// Thrown for an invalid value. The reader of the file catches it, and adds the line or entry to the message.
using WrongValue = std::invalid_argument;

/// The flag that a file was given with, or `by_content` if it had none.
enum class Role : std::uint8_t { by_content, noise, pedestals, g1, g2, bad };

/// What is known of one module, by the strip and APV numbers within it.
struct ModuleValues {
  static constexpr std::size_t apvs = std::size_t{max_pairs_per_module} * apvs_per_channel;

  std::array<std::optional<float>, max_strips_per_module> noise;
  std::array<std::optional<std::uint16_t>, max_strips_per_module> pedestal;
  std::array<std::optional<float>, apvs> g1;
  std::array<std::optional<float>, apvs> g2;
  /// G1 × G2, from a source that has only that.
  std::array<std::optional<float>, apvs> gain;
  std::bitset<max_strips_per_module> bad;
  bool is_bad = false;
};

/// What one file has given.
struct FileTally {
  /// How many values of each kind.
  std::map<std::string_view, std::uint64_t> counts;
  /// The usable gains, by G1 and G2.
  std::array<std::vector<float>, 2> gains;
  /// Pedestals that have a fraction and are as small as noise.
  std::uint64_t pedestals_like_noise = 0;
};

/// All that the files have said so far. A later value replaces an earlier one, bad strips add up, and cablings must
/// agree. Each function throws `WrongValue`.
class Findings {
 public:
  enum class Gain : std::uint8_t { g1, g2, product };

  static Gain gain_of(Role role) {
    if (role == Role::g1) return Gain::g1;
    return role == Role::g2 ? Gain::g2 : Gain::product;
  }

  void connect(const Connection& connection, const std::string& place);
  /// Adds a connection from a source that gives the laser, 1 to 3, in place of the pair.
  void connect_laser(std::int64_t fed, std::int64_t channel, std::int64_t detid, std::int64_t laser,
                     const std::string& place);
  void set_noise(std::int64_t detid, std::int64_t strip, float noise);
  /// Restores the noise that CMSSW's clusterizer uses, which can differ from the printed one in its last bit.
  void set_printed_noise(std::int64_t detid, std::int64_t strip, float noise);
  void set_pedestal(std::int64_t detid, std::int64_t strip, float pedestal);
  /// `quantity` is `Role::noise`, which counts as printed, or `Role::pedestals`.
  void set_strip(Role quantity, std::int64_t detid, std::int64_t strip, float value);
  /// The same for the strips of a FED channel. It is passed over unless a file has given its connection.
  void set_channel(Role quantity, std::int64_t fed, std::int64_t channel, std::span<const float> values);
  /// A module's noise or pedestals from strip 0 on, as the integers that CMSSW stores.
  void set_stored(Role quantity, std::int64_t detid, std::span<const std::uint16_t> values);
  void set_gain(Gain kind, std::int64_t detid, std::int64_t apv, float gain);
  /// Notes that a file speaks of bad strips, even if it has none.
  void mark_none();
  void mark_strips(std::int64_t detid, std::int64_t first, std::int64_t count);
  void mark_module(std::int64_t detid);

  std::vector<Connection> connections;
  /// Where each connection was first found.
  std::vector<std::string> places;
  std::map<std::uint32_t, ModuleValues> modules;
  /// Unless it is empty, the strips of all other FEDs are bad.
  std::set<std::int64_t> feds_in_run;
  /// Whether any file has spoken of bad strips, even to say that there are none.
  bool has_quality = false;
  /// The tally of the file that is being read.
  FileTally file;

 private:
  ModuleValues& module(std::int64_t detid);

  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> row_of_channel_;
};

/// The number of APV pairs of a module, 2 or 3. It follows from its place in the tracker.
std::int64_t pairs_of(std::uint32_t detid);

}  // namespace stripunpack::dumps
