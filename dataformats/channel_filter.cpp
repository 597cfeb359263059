#include "dataformats/channel_filter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "support/errors.hpp"
#include "support/number_range.hpp"

namespace stripunpack {
namespace {

std::set<std::int64_t> read_numbers(std::string_view key, const std::vector<std::string>& entries, NumberRange valid,
                                    bool takes_ranges) {
  std::set<std::int64_t> numbers;
  for (std::string entry : entries) {
    std::ranges::replace_if(entry, [](char letter) { return letter == ',' || letter == ';'; }, ' ');
    std::istringstream words(entry);
    for (std::string word; words >> word;) {
      auto range = parse_range(word);
      if (range && word.ends_with('-')) range->last = valid.last;
      if (!range || !valid.contains(range->first) || !valid.contains(range->last) ||
          (!takes_ranges && range->first != range->last)) {
        throw ConfigError(fmt::format("{}: '{}' is not a number{} from {} to {}", key, word,
                                      takes_ranges ? " or a range" : "", valid.first, valid.last));
      }
      for (std::int64_t number = range->first; number <= range->last; ++number) numbers.insert(number);
    }
  }
  if (numbers.empty() && !entries.empty()) throw ConfigError(fmt::format("{}: no number is given", key));
  return numbers;
}

}  // namespace

ChannelFilter::ChannelFilter(const Lists& lists)
    : detids_(read_numbers("detid", lists.detids, {0, std::numeric_limits<std::uint32_t>::max()}, false)),
      feds_(read_numbers("fed", lists.feds, {first_fed_id, first_fed_id + fed_count - 1}, true)),
      channels_(read_numbers("channel", lists.channels, {0, channels_per_fed - 1}, true)) {}

std::vector<Connection> ChannelFilter::choose(std::span<const Connection> all) const {
  const auto passes = [](const auto& numbers, std::int64_t number) {
    return numbers.empty() || numbers.contains(number);
  };
  std::vector<Connection> chosen;
  std::set<std::int64_t> missing = detids_;
  for (const Connection& one : all) {
    missing.erase(one.detid);
    if (passes(detids_, one.detid) && passes(feds_, one.fed) && passes(channels_, one.channel)) chosen.push_back(one);
  }
  if (!missing.empty()) throw ConfigError(fmt::format("detid {} is not in the cabling", *missing.begin()));
  if (chosen.empty()) throw ConfigError("no cabled channel fits all of detid, fed and channel that are given");
  return chosen;
}

}  // namespace stripunpack
