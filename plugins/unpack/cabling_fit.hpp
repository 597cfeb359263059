#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dataformats/conditions.hpp"
#include "dataformats/raw_event.hpp"

namespace stripunpack {

/// How a cabling covers the channels that have hits in one event. The hits of the others would be lost without a
/// status.
struct CablingFit {
  /// Of the first event that has hits, if any has. `legacy` is the numbering of the readout modes.
  static std::optional<CablingFit> measure(const RawEventView& raw, const Conditions& conditions, bool legacy);

  /// Empty if all are cabled. Unless `may_be_partial`, it throws a `ConfigError` for a cabling that cannot be the
  /// event's.
  std::string judge(bool may_be_partial) const;

  std::string origin;
  std::uint32_t channels_with_hits = 0;
  std::vector<std::uint32_t> uncabled_inputs;
};

}  // namespace stripunpack
