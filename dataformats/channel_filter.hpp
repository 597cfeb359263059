#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "dataformats/cabling.hpp"

namespace stripunpack {

/// The channels that a user asks for: those that are in each of the three lists that is given.
class ChannelFilter {
 public:
  /// As they are typed. An entry may have several values with commas between them.
  struct Lists {
    std::vector<std::string> detids;
    std::vector<std::string> feds;  ///< these and the channels may be ranges
    std::vector<std::string> channels;

    bool is_empty() const { return detids.empty() && feds.empty() && channels.empty(); }
  };
  static constexpr const char* detid_help = "only these modules, by detid";
  static constexpr const char* fed_help = "only these FEDs, such as 77 or 50-59,77";
  static constexpr const char* channel_help = "only these channels of a FED, such as 5 or 0-11";

  /// Throws a `ConfigError` for a value that is malformed or out of range.
  explicit ChannelFilter(const Lists& lists);

  /// Those of `all` that pass. Throws a `ConfigError` if none does, or if a detid is not among them.
  std::vector<Connection> choose(std::span<const Connection> all) const;

 private:
  // An empty set lets all pass.
  std::set<std::int64_t> detids_;
  std::set<std::int64_t> feds_;
  std::set<std::int64_t> channels_;
};

}  // namespace stripunpack
