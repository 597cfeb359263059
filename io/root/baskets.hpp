#pragma once

#include "io/root/root_io.hpp"
#include "support/input_file.hpp"

namespace stripunpack {

/// Reads bytes of a file. Any thread may call it.
using ReadBytes = std::function<std::vector<std::uint8_t>(std::uint64_t offset, std::size_t count)>;

struct FileAccess {
  ReadBytes read;
  Inflate inflate;
};

ReadBytes bytes_of(const std::shared_ptr<const InputFile>& file);

/// Where a basket is in its file, and in its branch.
struct BasketRecord {
  std::uint64_t offset;
  std::uint32_t bytes;
  std::uint64_t first_entry;
  std::uint64_t entries;
};

/// Reads only the basket's sizes. The result's `read` reads the rest.
StoredBasket stored_basket(const FileAccess& file, const BasketRecord& record, const std::string& path);

/// Checks and sets the offsets of the entries.
/// `starts` and `end` count from the start of the record, whose header is not among the basket's bytes.
void set_offsets(Basket& basket, std::vector<std::uint32_t> starts, std::uint32_t end, std::uint32_t header_bytes,
                 const std::string& place);

/// What is left of a tree in a local file that is cut short or was never closed. Null for any other file.
std::unique_ptr<RootTree> salvage_tree(const std::string& path, const std::string& name, Inflate inflate);

}  // namespace stripunpack
