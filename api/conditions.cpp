#include "api/conditions.hpp"

#include <algorithm>
#include <set>

#include "api/context.hpp"
#include "dataformats/bad_strips.hpp"
#include "dataformats/conditions_tables.hpp"
#include "dataformats/fed_buffers.hpp"
#include "plugins/unpack/cabling_fit.hpp"

namespace stripunpack::api {
namespace {

ConditionsTables copy_of(const Tables& given) {
  ConditionsTables tables;
  for (const auto& [fed, channel, detid, pair] : given.connections) {
    tables.connections.push_back({fed, channel, detid, pair});
  }
  tables.noise.assign(given.noise.begin(), given.noise.end());
  tables.gain.assign(given.gain.begin(), given.gain.end());
  tables.bad.assign(given.bad.begin(), given.bad.end());
  tables.pedestals.assign(given.pedestals.begin(), given.pedestals.end());
  tables.bad_modules.assign(given.bad_modules.begin(), given.bad_modules.end());
  return tables;
}

std::set<std::uint32_t> modules_of(const Region& region, const CablingView& cabling) {
  std::set<std::uint32_t> detids(region.detids.begin(), region.detids.end());
  for (const std::uint32_t fed : region.feds) {
    if (!is_strip_fed(fed)) continue;
    for (const std::uint16_t row : cabling.row_of_input.slice(input_of(fed, 0), channels_per_fed)) {
      if (row != CablingView::no_row) detids.insert(cabling.detid[row]);
    }
  }
  return detids;
}

void append_row(const ConditionsTables& from, std::size_t row, ConditionsTables& to) {
  const auto append = [&](auto column) {
    const std::size_t width = (from.*column).size() / from.connections.size();
    const auto values = std::span(from.*column).subspan(row * width, width);
    (to.*column).insert((to.*column).end(), values.begin(), values.end());
  };
  append(&ConditionsTables::connections);
  append(&ConditionsTables::noise);
  append(&ConditionsTables::gain);
  append(&ConditionsTables::bad);
  append(&ConditionsTables::pedestals);
}

BadStrips marks_of(const Quality& quality, const CablingView& cabling) {
  BadStrips bad(cabling.shape.rows);
  for (const std::uint32_t detid : quality.bad_modules)
    bad.mark(cabling, rows_of_detid(cabling, detid), 0, max_strips_per_module);
  std::optional<std::uint32_t> found;
  Range rows{};
  for (const auto& [detid, first, count] : quality.bad_strips) {
    if (std::exchange(found, detid) != detid) rows = rows_of_detid(cabling, detid, rows.end);
    bad.mark(cabling, rows, first, count);
  }
  return bad;
}

}  // namespace

Conditions::State::State(ConditionsTables given, std::optional<int> given_device, Stream given_stream)
    : shared_tables(std::make_shared<ConditionsTables>(std::move(given))),
      device(given_device),
      stream(std::move(given_stream)),
      conditions(tables, stream),
      table_rows(tables.connections.size()) {
  const CablingView& cabling = conditions.cabling()->host();
  for (std::size_t row = 0; row < table_rows.size(); ++row) {
    table_rows[cabling.row_of_input[input_of(tables.connections[row].fed, tables.connections[row].channel)]] = row;
  }
}

Conditions::State::State(const State& other, BadStrips bad)
    : shared_tables(other.shared_tables),
      device(other.device),
      stream(other.stream),
      conditions(other.conditions, std::move(bad), stream),
      table_rows(other.table_rows),
      is_region(other.is_region),
      has_new_quality(true) {}

std::shared_ptr<Conditions::State> Conditions::State::load(ConditionsTables tables, const Context& context) {
  const stripunpack::Context& own = context.state_->context();
  const DeviceScope scope(own.device());
  return std::make_shared<State>(std::move(tables), own.device(), own.make_stream());
}

Conditions Conditions::State::restore_region(const Context& context, const Tables& tables) {
  const auto state = load(copy_of(tables), context);
  state->is_region = true;
  return Conditions(state);
}

Conditions::Conditions(const Context& context, const Tables& tables) : state_(State::load(copy_of(tables), context)) {
  check_plausible(state_->tables);
  state_->conditions.prepare_change();
}

Conditions Conditions::with_quality(const Quality& quality) const {
  const DeviceScope scope(state_->device);
  return Conditions(std::make_shared<State>(*state_, marks_of(quality, state_->conditions.cabling()->host())));
}

Conditions Conditions::only(const Region& region) const {
  const CablingView& cabling = state_->conditions.cabling()->host();
  ConditionsTables part{.bad_modules = state_->tables.bad_modules, .origin = state_->tables.origin};
  std::vector<std::uint8_t> flagged;
  for (const std::uint32_t detid : modules_of(region, cabling)) {
    const Range rows = rows_of_detid(cabling, detid);
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      append_row(state_->tables, state_->table_rows[row], part);
      if (!state_->has_new_quality) continue;
      const auto strips = state_->conditions.host().strips.subspan(row * strips_per_channel, strips_per_channel);
      std::ranges::transform(strips, std::back_inserter(flagged), &StripNoise::is_bad);
    }
  }
  if (state_->has_new_quality) {
    part.bad = std::move(flagged);
    part.bad_modules.clear();
  }
  if (part.connections.empty()) throw ConfigError("no FED or detid of the region is cabled in " + part.origin);
  const DeviceScope scope(state_->device);
  const auto state = std::make_shared<State>(std::move(part), state_->device, state_->stream);
  state->is_region = true;
  return Conditions(state);
}

std::optional<std::string> Conditions::check_cabling(std::span<const Fed> event, bool may_be_partial,
                                                     bool legacy) const {
  if (state_->is_region) return "";
  std::array<FedBuffers, 1> copy;
  for (const auto& [id, bytes] : event) {
    if (is_strip_fed(id)) copy[0].emplace_back(id, std::vector(bytes.begin(), bytes.end()));
  }
  const auto fit = CablingFit::measure(gather_events(copy, 0, 1, stripunpack::Context().make_stream()).host(),
                                       state_->conditions, legacy);
  return fit ? std::optional(fit->judge(may_be_partial)) : std::nullopt;
}

}  // namespace stripunpack::api
