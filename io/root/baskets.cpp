#include "io/root/baskets.hpp"

#include <algorithm>
#include <utility>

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

std::vector<std::uint8_t> body_of(const ObjectReader& stored, std::size_t size, Inflate inflate) {
  if (stored.rest().size() >= size) return {stored.rest().data(), stored.rest().data() + size};
  std::vector<std::uint8_t> bytes = inflate(stored.rest(), size);
  if (bytes.size() != size) stored.fail("a basket does not inflate to its stated size");
  return bytes;
}

/// The header ends with the offset at which the entries end, and a flag. A list of their starts follows the entries.
Basket read_basket(std::span<const std::uint8_t> record, const BasketKey& key, std::uint64_t entries,
                   const std::string& place, Inflate inflate) {
  ObjectReader reader(record, place);
  reader.bytes(std::size_t{key.header_bytes} - 5);
  const auto end = reader.number<std::uint32_t>();
  reader.bytes(1);
  Basket basket{.bytes = body_of(reader, key.inflated_bytes, inflate)};
  ObjectReader list(basket.bytes, place);
  list.bytes(end - key.header_bytes);
  list.number<std::uint32_t>();  // its length
  std::vector<std::uint32_t> starts;
  while (starts.size() < entries) starts.push_back(list.number<std::uint32_t>());
  set_offsets(basket, std::move(starts), end, key.header_bytes, place);
  return basket;
}

}  // namespace

ReadBytes bytes_of(const std::shared_ptr<const InputFile>& file) {
  return [file](std::uint64_t offset, std::size_t count) {
    if (!file->has(offset, count)) file->fail(offset, "a basket lies outside the file");
    std::vector<std::uint8_t> bytes(count);
    file->read(offset, bytes);
    return bytes;
  };
}

void set_offsets(Basket& basket, std::vector<std::uint32_t> starts, std::uint32_t end, std::uint32_t header_bytes,
                 const std::string& place) {
  basket.offsets = std::move(starts);
  basket.offsets.push_back(end);
  for (std::uint32_t& offset : basket.offsets) offset -= header_bytes;
  if (!std::ranges::is_sorted(basket.offsets) || basket.offsets.back() > basket.bytes.size())
    throw FileError(place + ": the entries of a basket lie outside it");
}

StoredBasket stored_basket(const FileAccess& file, const BasketRecord& record, const std::string& path) {
  const std::string place = path + ": offset " + std::to_string(record.offset);
  const BasketKey key(file.read(record.offset, BasketKey::bytes), place);
  return {
      record.first_entry, record.first_entry + record.entries, std::max(key.inflated_bytes, record.bytes), place,
      [=] { return read_basket(file.read(record.offset, record.bytes), key, record.entries, place, file.inflate); }};
}

}  // namespace stripunpack
