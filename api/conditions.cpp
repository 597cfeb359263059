#include "api/conditions.hpp"

#include <algorithm>
#include <set>

#include "api/context.hpp"
#include "dataformats/conditions_tables.hpp"
#include "dataformats/fed_buffers.hpp"
#include "io/conditions/read_conditions.hpp"
#include "plugins/unpack/cabling_fit.hpp"

namespace stripunpack::api {
namespace {

std::shared_ptr<Conditions::State> load(ConditionsTables tables, const Context::State& context) {
  const DeviceScope scope(context.context().device());
  return std::make_shared<Conditions::State>(std::move(tables), context.context().device(),
                                             context.context().make_stream());
}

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

}  // namespace

Conditions::State::State(ConditionsTables given, std::optional<int> given_device, Stream given_stream)
    : tables(std::move(given)),
      device(given_device),
      stream(std::move(given_stream)),
      conditions(tables, stream),
      table_rows(tables.connections.size()) {
  const CablingView& cabling = conditions.cabling()->host();
  for (std::size_t row = 0; row < table_rows.size(); ++row) {
    table_rows[cabling.row_of_input[input_of(tables.connections[row].fed, tables.connections[row].channel)]] = row;
  }
}

Conditions Conditions::State::restore_region(const Context& context, const Tables& tables) {
  const auto state = load(copy_of(tables), *context.state_);
  state->is_region = true;
  return Conditions(state);
}

Conditions::Conditions(const Context& context, const std::string& path)
    : state_(load(read_conditions(path), *context.state_)) {}

Conditions::Conditions(const Context& context, const Tables& tables) : state_(load(copy_of(tables), *context.state_)) {
  check_plausible(state_->tables);
}

Conditions Conditions::only(const Region& region) const {
  const CablingView& cabling = state_->conditions.cabling()->host();
  ConditionsTables part{.bad_modules = state_->tables.bad_modules, .origin = state_->tables.origin};
  for (const std::uint32_t detid : modules_of(region, cabling)) {
    for (const std::uint32_t& channel : std::ranges::equal_range(cabling.detid, detid)) {
      append_row(state_->tables, state_->table_rows[&channel - cabling.detid.data()], part);
    }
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
