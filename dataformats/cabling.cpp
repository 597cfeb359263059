#include "dataformats/cabling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "cuda_utils/block_transfer.hpp"
#include "cuda_utils/context.hpp"

namespace stripunpack {
namespace {

/// For the host's copy. It is uploaded only once, and a child of `fork` would not have pinned memory.
Stream pageable() { return Context().make_stream(); }

std::uint32_t input_of(const Connection& connection) {
  return stripunpack::input_of(connection.fed, connection.channel);
}

/// Where each module begins in sorted connections, and where the last one ends.
std::vector<std::uint16_t> find_modules(std::span<const Connection> rows) {
  std::vector<std::uint16_t> offsets;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (row == 0 || rows[row].detid != rows[row - 1].detid) offsets.push_back(row);
  }
  offsets.push_back(rows.size());
  return offsets;
}

std::vector<Tile> cut_into_tiles(std::span<const Connection> rows, std::span<const std::uint16_t> module_offsets) {
  std::vector<Tile> tiles;
  for (std::uint32_t module = 0; module + 1 < module_offsets.size(); ++module) {
    const std::uint16_t begin = module_offsets[module];
    const std::uint32_t end = module_offsets[module + 1];
    if (tiles.empty() || end - tiles.back().first_row > Tile::max_rows) tiles.push_back({begin, 0, module, 0, 0});
    Tile& tile = tiles.back();
    tile.module_starts |= 1U << tile.rows;
    for (std::uint32_t row = begin; row < end; ++row, ++tile.rows) {
      if (row > begin && rows[row].pair == rows[row - 1].pair + 1) tile.joined |= 1U << tile.rows;
    }
  }
  return tiles;
}

}  // namespace

void check_connections(std::span<const Connection> connections, const DescribeRow& describe) {
  std::unordered_map<std::int64_t, std::size_t> inputs(connections.size());
  std::unordered_map<std::int64_t, std::size_t> pairs(connections.size());
  for (std::size_t i = 0; i < connections.size(); ++i) {
    const Connection& connection = connections[i];
    const auto check_range = [&](const char* name, std::int64_t value, std::int64_t least, std::int64_t most) {
      if (value >= least && value <= most) return;
      throw FileError(fmt::format("{}: {} {} is outside {}..{}", describe(i), name, value, least, most));
    };
    check_range("FED", connection.fed, first_fed_id, first_fed_id + fed_count - 1);
    check_range("channel", connection.channel, 0, channels_per_fed - 1);
    check_range("detid", connection.detid, 1, std::numeric_limits<std::uint32_t>::max() - 1);
    check_range("pair", connection.pair, 0, max_pairs_per_module - 1);
    if (const auto [earlier, is_new] = inputs.emplace(input_of(connection), i); !is_new) {
      throw FileError(fmt::format("{}: FED {} channel {} is a duplicate of {}", describe(i), connection.fed,
                                  connection.channel, describe(earlier->second)));
    }
    const std::int64_t pair = (connection.detid * max_pairs_per_module) + connection.pair;
    if (const auto [earlier, is_new] = pairs.emplace(pair, i); !is_new) {
      throw FileError(fmt::format("{}: two channels are on pair {} of detid {}; the other is at {}", describe(i),
                                  connection.pair, connection.detid, describe(earlier->second)));
    }
  }
}

std::shared_ptr<const Cabling> Cabling::in_fed_order(const Stream& stream) {
  HostBlock<CablingView> block({.rows = input_count, .modules = 0, .tiles = 0}, pageable());
  CablingView view = block.view();
  std::iota(view.row_of_input.begin(), view.row_of_input.end(), 0);
  std::iota(view.input.begin(), view.input.end(), 0);
  std::ranges::fill(view.fed_is_cabled, true);
  std::ranges::fill(view.detid, 0);
  std::ranges::fill(view.pair, 0);
  view.module_offsets[0] = 0;
  return std::make_shared<const Cabling>(std::move(block), stream);
}

std::shared_ptr<const Cabling> Cabling::in_module_order(std::span<const Connection> connections, const Stream& stream) {
  std::vector<Connection> rows(connections.begin(), connections.end());
  std::ranges::sort(rows, {}, [](const Connection& row) { return std::pair(row.detid, row.pair); });
  const std::vector<std::uint16_t> module_offsets = find_modules(rows);
  const std::vector<Tile> tiles = cut_into_tiles(rows, module_offsets);

  HostBlock<CablingView> block({.rows = static_cast<std::uint32_t>(rows.size()),
                                .modules = static_cast<std::uint32_t>(module_offsets.size() - 1),
                                .tiles = static_cast<std::uint32_t>(tiles.size())},
                               pageable());
  CablingView view = block.view();
  std::ranges::fill(view.row_of_input, CablingView::no_row);
  std::ranges::fill(view.fed_is_cabled, false);
  std::ranges::copy(module_offsets, view.module_offsets.begin());
  std::ranges::copy(tiles, view.tiles.begin());
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    view.input[row] = input_of(rows[row]);
    view.detid[row] = rows[row].detid;
    view.pair[row] = rows[row].pair;
    view.row_of_input[view.input[row]] = row;
    view.fed_is_cabled[rows[row].fed - first_fed_id] = true;
  }
  return std::make_shared<const Cabling>(std::move(block), stream);
}

Cabling::Cabling(HostBlock<CablingView> host, const Stream& stream) : host_(std::move(host)) {
  if (!stream.has_gpu()) return;
  device_ = upload(host_, stream);
  stream.synchronize();
}

const CablingView& Cabling::device() const {
  if (!device_) throw DeviceError("the cabling was made without a GPU, and is wanted on one");
  return device_->view();
}

}  // namespace stripunpack
