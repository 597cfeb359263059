#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

#include "io/conditions/formats.hpp"

namespace stripunpack {
namespace {

struct ToyRecord {
  std::uint16_t fed;
  std::uint32_t detid;
  std::uint8_t channel;
  std::uint16_t pair;
  std::array<float, strips_per_channel> noise;
  std::array<float, strips_per_channel> gain;
  std::array<std::uint8_t, strips_per_channel> bad;
};
static_assert(sizeof(ToyRecord) == 2316 && offsetof(ToyRecord, pair) == 10 && offsetof(ToyRecord, bad) == 2060);

void append(const ToyRecord& record, ConditionsTables& tables) {
  tables.connections.push_back({record.fed, record.channel, record.detid, record.pair});
  tables.noise.insert(tables.noise.end(), record.noise.begin(), record.noise.end());
  tables.bad.insert(tables.bad.end(), record.bad.begin(), record.bad.end());
  for (std::size_t apv = 0; apv < apvs_per_channel; ++apv) {
    const auto gains = std::span(record.gain).subspan(apv * strips_per_apv, strips_per_apv);
    const auto bits = [](float gain) { return std::bit_cast<std::uint32_t>(gain); };
    if (std::ranges::count(gains, bits(gains[0]), bits) != strips_per_apv) {
      throw FileError(fmt::format("{}: the gain varies within APV {}; an APV has one gain",
                                  tables.describe_row(tables.connections.size() - 1), apv));
    }
    tables.gain.push_back(gains[0]);
  }
}

}  // namespace

ConditionsTables read_toy_conditions(const InputFile& file) {
  const std::uint64_t count = file.size() / sizeof(ToyRecord);
  if (file.size() % sizeof(ToyRecord) != 0) {
    file.fail(count * sizeof(ToyRecord),
              fmt::format("record {} is cut short; conditions in the toy layout have {} bytes each", count,
                          sizeof(ToyRecord)));
  }
  if (count > input_count) {
    file.fail(input_count * sizeof(ToyRecord),
              fmt::format("{} records are more than the {} FED channels", count, input_count));
  }
  ConditionsTables tables{.origin = file.path(), .describe_row = [path = file.path()](std::size_t row) {
                            return fmt::format("{}: record {}", path, row);
                          }};
  tables.noise.reserve(count * strips_per_channel);
  tables.bad.reserve(count * strips_per_channel);
  constexpr std::uint64_t records_per_read = 128;
  std::vector<ToyRecord> records;
  for (std::uint64_t first = 0; first < count; first += records_per_read) {
    records.resize(std::min(records_per_read, count - first));
    file.read(first * sizeof(ToyRecord),
              {reinterpret_cast<std::uint8_t*>(records.data()), records.size() * sizeof(ToyRecord)});
    for (const ToyRecord& record : records) append(record, tables);
  }
  return tables;
}

}  // namespace stripunpack
