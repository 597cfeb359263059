#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dataformats/conditions.hpp"
#include "stripunpack/embed.hpp"

namespace stripunpack {

struct api::Conditions::State {
  State(ConditionsTables given, std::optional<int> given_device, Stream given_stream);
  State(const State& other, BadStrips bad);

  static std::shared_ptr<State> load(ConditionsTables tables, const api::Context& context);
  static const std::shared_ptr<const State>& of(const api::Conditions& conditions) { return conditions.state_; }
  /// A region again, from its tables. Those need not be plausible, as a region may be dead.
  static api::Conditions restore_region(const api::Context& context, const Tables& tables);

  /// Kept to cut regions from, as gains cannot be recovered exactly from their reciprocals.
  std::shared_ptr<const ConditionsTables> shared_tables;
  const ConditionsTables& tables = *shared_tables;
  std::optional<int> device;
  Stream stream;
  stripunpack::Conditions conditions;
  /// For each row of the cabling, its row in `tables`.
  std::vector<std::uint16_t> table_rows;
  bool is_region = false;
  /// The bad strips and modules of `tables` no longer hold.
  bool has_new_quality = false;
};

}  // namespace stripunpack
