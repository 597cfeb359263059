#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "cuda_utils/column_block.hpp"
#include "dataformats/tracker.hpp"

namespace stripunpack {

/// A fibre from an APV pair of a module to a FED channel. The fields are wide, so that wrong values can be named.
struct Connection {
  std::int64_t fed;
  std::int64_t channel;
  std::int64_t detid;
  std::int64_t pair;
};

/// Names the place of a connection in its file, such as "cabling.txt: line 12".
using DescribeRow = std::function<std::string(std::size_t)>;

/// Throws a `FileError` for a value out of range, a channel that occurs twice, or two channels on one APV pair.
void check_connections(std::span<const Connection> connections, const DescribeRow& describe);

/// Whole modules with up to 32 rows together: what one warp clusters.
struct alignas(16) Tile {
  static constexpr std::uint32_t max_rows = 32;

  std::uint16_t first_row;
  std::uint16_t rows;
  std::uint32_t first_module;
  std::uint32_t module_starts;  ///< bit `r`: row `r` of the tile is the first of a module
  std::uint32_t joined;         ///< bit `r`: the strips of row `r` follow on those of the row before
};
static_assert(sizeof(Tile) == 16);

/// The order of channels in every product. A *row* is a channel's place in that order.
///
/// In module order the rows are the cabled channels by (detid, pair). In FED order they are all inputs, with detid and
/// pair 0, and there are no modules.
struct CablingView {
  struct Shape {
    std::uint32_t rows;
    std::uint32_t modules;
    std::uint32_t tiles;
  };
  static constexpr std::uint16_t no_row = 0xFFFF;

  Shape shape;
  Column<std::uint16_t> row_of_input;
  Column<bool> fed_is_cabled;
  Column<std::uint16_t> input;  ///< per row, like the next two
  Column<std::uint32_t> detid;
  Column<std::uint8_t> pair;
  Column<std::uint16_t> module_offsets;  ///< into the rows
  Column<Tile> tiles;

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(row_of_input, input_count);
    visit(fed_is_cabled, fed_count);
    visit(input, shape.rows);
    visit(detid, shape.rows);
    visit(pair, shape.rows);
    visit(module_offsets, shape.modules + 1);
    visit(tiles, shape.tiles);
  }

  STRIPUNPACK_HD bool in_module_order() const { return shape.modules != 0; }
  STRIPUNPACK_HD std::uint32_t fed(std::uint32_t row) const { return fed_of_input(input[row]); }
  STRIPUNPACK_HD std::uint32_t channel(std::uint32_t row) const { return channel_of_input(input[row]); }
  /// The number that the row's strip 0 has in its module.
  STRIPUNPACK_HD std::uint32_t first_strip(std::uint32_t row) const { return pair[row] * strips_per_channel; }
  STRIPUNPACK_HD Range rows_of(std::uint32_t module) const {
    return {module_offsets[module], module_offsets[module + 1]};
  }
  STRIPUNPACK_HD std::uint32_t module_detid(std::uint32_t module) const { return detid[module_offsets[module]]; }
};

/// Owns a `CablingView` on the host and, if its stream has a GPU, on the device. Immutable; any stream may use it.
class Cabling {
 public:
  static std::shared_ptr<const Cabling> in_fed_order(const Stream& stream);
  /// The connections may come in any order. They must pass `check_connections`.
  static std::shared_ptr<const Cabling> in_module_order(std::span<const Connection> connections, const Stream& stream);

  Cabling(HostBlock<CablingView> host, const Stream& stream);

  const CablingView& host() const { return host_.view(); }
  const CablingView& device() const;

 private:
  HostBlock<CablingView> host_;
  std::optional<DeviceBlock<CablingView>> device_;
};

}  // namespace stripunpack
