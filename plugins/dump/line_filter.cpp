#include "plugins/dump/line_filter.hpp"

#include "support/errors.hpp"

namespace stripunpack {
namespace {

const TableColumn* find_column(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table.columns, name, &TableColumn::name);
  return found == table.columns.end() ? nullptr : &*found;
}

std::int64_t value_or(const TableColumn* column, std::size_t row, std::int64_t fallback) {
  if (column == nullptr) return fallback;
  return std::visit([row](const auto& values) { return static_cast<std::int64_t>(values[row]); }, column->values);
}

}  // namespace

LineFilter::LineFilter(const ChannelFilter& filter, const CablingView& cabling) : takes_all_(false) {
  std::vector<Connection> all(cabling.shape.rows);
  for (std::uint32_t row = 0; row < all.size(); ++row)
    all[row] = {cabling.fed(row), cabling.channel(row), cabling.detid[row], cabling.pair[row]};
  for (const Connection& chosen : filter.choose(all)) {
    inputs_.set(input_of(chosen.fed, chosen.channel));
    feds_.set(chosen.fed - first_fed_id);
    pairs_[chosen.detid].set(chosen.pair);
  }
}

bool LineFilter::has_strips(std::uint32_t detid, std::uint32_t first, std::uint32_t count) const {
  if (takes_all_) return true;
  const auto found = pairs_.find(detid);
  if (found == pairs_.end()) return false;
  for (std::uint32_t pair = first / strips_per_channel; pair < max_pairs_per_module; ++pair) {
    if (found->second[pair] && pair * strips_per_channel < first + count) return true;
  }
  return false;
}

std::vector<bool> LineFilter::rows_of(const Table& table) const {
  std::vector<bool> kept(table.rows(), true);
  if (takes_all_) return kept;
  const auto [fed, channel, detid, pair, strip] =
      std::array{find_column(table, "fed"), find_column(table, "channel"), find_column(table, "detid"),
                 find_column(table, "pair"), find_column(table, "strip")};
  if (fed == nullptr && detid == nullptr)
    throw ConfigError("these lines name no FED and no module, so detid, fed and channel cannot choose among them");
  for (std::size_t row = 0; row < kept.size(); ++row) {
    if (fed != nullptr) {
      const std::int64_t fed_id = value_or(fed, row, 0);
      const std::int64_t number = value_or(channel, row, -1);
      kept[row] = number < 0 ? feds_[fed_id - first_fed_id] : inputs_[input_of(fed_id, number)];
    } else {
      const std::int64_t first = value_or(strip, row, value_or(pair, row, 0) * strips_per_channel);
      const bool is_whole_module = strip == nullptr && pair == nullptr;
      kept[row] = has_strips(value_or(detid, row, 0), first, is_whole_module ? max_strips_per_module : 1);
    }
  }
  return kept;
}

}  // namespace stripunpack
