#include "io/root/loaded/baskets.hpp"

#include <RZip.h>

#include <algorithm>
#include <utility>

#include "io/root/loaded/messages.hpp"
#include "support/object_reader.hpp"

namespace stripunpack {
namespace {

/// The sizes with which a basket's record begins.
struct BasketKey {
  static constexpr std::size_t bytes = 16;

  std::uint32_t inflated_bytes;
  std::uint16_t header_bytes;

  BasketKey(std::span<const std::uint8_t> record, const std::string& place) {
    ObjectReader reader(record, place);
    reader.bytes(6);  // the size of the record, and the version
    inflated_bytes = reader.number<std::uint32_t>();
    reader.bytes(4);  // the date
    header_bytes = reader.number<std::uint16_t>();
  }
};

std::vector<std::uint8_t> inflate(ObjectReader stored, std::size_t size) {
  if (stored.rest().size() >= size) return {stored.rest().data(), stored.rest().data() + size};
  constexpr std::size_t block_header_bytes = 9;
  const RootMessages silence;
  std::vector<std::uint8_t> bytes(size);
  for (std::size_t done = 0; done < size;) {
    auto* block = const_cast<std::uint8_t*>(stored.rest().data());
    int from = 0;
    int to = 0;
    int got = 0;
    if (stored.rest().size() >= block_header_bytes && R__unzip_header(&from, block, &to) == 0 &&
        std::cmp_less_equal(to, size - done)) {
      stored.bytes(from);
      R__unzip(&from, block, &to, &bytes[done], &got);
    }
    if (got <= 0) stored.fail("a basket does not inflate to its stated size");
    done += got;
  }
  return bytes;
}

/// The header ends with the offset at which the entries end, and a flag. A list of their starts follows the entries.
Basket read_basket(std::span<const std::uint8_t> record, const BasketKey& key, std::uint64_t entries,
                   const std::string& place) {
  ObjectReader reader(record, place);
  reader.bytes(std::size_t{key.header_bytes} - 5);
  const auto end = reader.number<std::uint32_t>();
  reader.bytes(1);
  Basket basket{.bytes = inflate(reader, key.inflated_bytes)};
  ObjectReader list(basket.bytes, place);
  list.bytes(end - key.header_bytes);
  list.number<std::uint32_t>();  // its length
  std::vector<std::uint32_t> starts;
  while (starts.size() < entries) starts.push_back(list.number<std::uint32_t>());
  set_offsets(basket, std::move(starts), end, key.header_bytes, place);
  return basket;
}

}  // namespace

void set_offsets(Basket& basket, std::vector<std::uint32_t> starts, std::uint32_t end, std::uint32_t header_bytes,
                 const std::string& place) {
  basket.offsets = std::move(starts);
  basket.offsets.push_back(end);
  for (std::uint32_t& offset : basket.offsets) offset -= header_bytes;
  if (!std::ranges::is_sorted(basket.offsets) || basket.offsets.back() > basket.bytes.size())
    throw FileError(place + ": the entries of a basket lie outside it");
}

StoredBasket stored_basket(const ReadBytes& read_bytes, const BasketRecord& record, const std::string& path) {
  const std::string place = path + ": offset " + std::to_string(record.offset);
  const BasketKey key(read_bytes(record.offset, BasketKey::bytes), place);
  return {record.first_entry, record.first_entry + record.entries, std::max(key.inflated_bytes, record.bytes), place,
          [=] { return read_basket(read_bytes(record.offset, record.bytes), key, record.entries, place); }};
}

}  // namespace stripunpack
