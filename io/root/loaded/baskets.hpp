#pragma once

#include "io/root/root_io.hpp"

namespace stripunpack {

/// Gives bytes of a file, on any thread.
using Fetch = std::function<std::vector<std::uint8_t>(std::uint64_t offset, std::size_t count)>;

/// Where a basket is in its file, and in its branch.
struct BasketRecord {
  std::uint64_t offset;
  std::uint32_t bytes;
  std::uint64_t first_entry;
  std::uint64_t entries;
};

/// Reads only the basket's sizes for now.
StoredBasket stored_basket(const Fetch& fetch, const BasketRecord& record, const std::string& path);

/// `starts` and `end` count from the start of the record, whose header is not among the basket's bytes.
void set_offsets(Basket& basket, std::vector<std::uint32_t> starts, std::uint32_t end, std::uint32_t header_bytes,
                 const std::string& place);

}  // namespace stripunpack
