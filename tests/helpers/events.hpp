#pragma once

#include <map>
#include <vector>

#include "dataformats/description.hpp"
#include "dataformats/fed_buffers.hpp"
#include "plugins/cluster/clusterizer.hpp"
#include "plugins/generate/pack_channel.hpp"
#include "plugins/generate/pack_fed.hpp"
#include "plugins/unpack/unpacker.hpp"
#include "tests/helpers/backends.hpp"

namespace stripunpack {

void PrintTo(const Hit& hit, std::ostream* out);
void PrintTo(Reason reason, std::ostream* out);

}  // namespace stripunpack

namespace stripunpack::testing {

using Bytes = std::vector<std::uint8_t>;
using Hits = std::vector<Hit>;

Readout readout_named(std::string_view name);
/// Neighbouring strips from `first` on.
Hits run_of(std::uint32_t first, const std::vector<std::uint16_t>& adcs);

/// A FED whose channels are empty, except those that are given as their bytes in stream order.
FedContent fed_with(std::string_view readout, const std::map<std::uint32_t, Bytes>& channels, std::uint32_t id = 50);
FedBuffers event_of(const std::vector<FedContent>& feds);

Hits hits_of(const DigisView& digis, std::uint32_t fed_id, std::uint32_t channel, std::uint32_t event = 0);

/// Conditions with the same noise on every strip, gains of 1, and no bad strips.
ConditionsTables uniform_tables(std::vector<Connection> connections, float noise = 4);

// These compare products that are on the host, value by value.
void expect_same_views(const AnyView& got, const AnyView& expected);
void expect_same(const Unpacked& got, const Unpacked& expected);
void expect_same(const Clusters& got, const Clusters& expected);
void expect_same(const Digis& got, const Digis& expected);
void expect_same(const Status& got, const Status& expected);

/// Brings all products to the host.
Unpacked fetch_all(Unpacked unpacked, const Stream& stream);

/// A test that unpacks on each back end.
class Unpacking : public OnBackend {
 protected:
  RawEvent raw_of(const std::vector<FedBuffers>& events) const {
    return gather_events(events, 0, events.size(), stream());
  }
  /// In FED order, unless a cabling is given.
  Unpacked unpack(RawEvent raw, const UnpackConfig& config = {}, std::shared_ptr<const Cabling> cabling = {});
  Unpacked unpack(const std::vector<FedContent>& feds, const UnpackConfig& config = {}) {
    return unpack(raw_of({event_of(feds)}), config);
  }
  /// Unpacks as above, and expects the reference to agree.
  Unpacked unpack_like_reference(const RawEvent& raw, const UnpackConfig& config = {},
                                 std::shared_ptr<const Cabling> cabling = {});

 private:
  const std::shared_ptr<const Cabling>& fed_order();

  std::shared_ptr<const Cabling> fed_order_;
};

}  // namespace stripunpack::testing
