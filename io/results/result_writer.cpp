#include "io/results/result_writer.hpp"

#include <fmt/core.h>

#include "dataformats/reason.hpp"

namespace stripunpack {
namespace {

constexpr int format_version = 1;
/// A block is written once it has this many rows in all its tables, counting each event as many as `rows_per_event`.
constexpr std::uint64_t block_rows = 1U << 19U;
constexpr std::uint64_t rows_per_event = 64;

bool is_full(const ResultBlock& block) {
  std::uint64_t rows = 0;
  for (const Table& table : block.tables) rows += table.rows() + (table.ends.size() * rows_per_event);
  return rows >= block_rows;
}

std::string reason_names() {
  std::string names;
  for (std::uint32_t i = 0; i < reason_count; ++i)
    names += fmt::format("{}{}", i == 0 ? "" : " ", listed_name(static_cast<Reason>(i)));
  return names;
}

}  // namespace

std::span<Table> ResultWriter::add(std::span<const EventId> events) {
  if (is_full(filling_)) hand_over();
  Table& ids = filling_.events;
  std::ranges::transform(events, ids.grow<std::uint32_t>("run", events.size()).begin(), &EventId::run);
  std::ranges::transform(events, ids.grow<std::uint32_t>("lumi", events.size()).begin(), &EventId::lumi);
  std::ranges::transform(events, ids.grow<std::uint64_t>("event", events.size()).begin(), &EventId::event);
  std::ranges::transform(events, ids.grow<std::uint64_t>("index", events.size()).begin(), &EventId::index);
  return filling_.tables;
}

void ResultWriter::hand_over() {
  wait();
  std::swap(filling_, writing_);
  written_ = std::async(std::launch::async, [this] { file_->append(writing_); });
  filling_.events.clear_rows();
  std::ranges::for_each(filling_.tables, &Table::clear_rows);
}

void ResultWriter::wait() {
  try {
    if (written_.valid()) written_.get();
  } catch (...) {
    file_.reset();
    throw;
  }
}

void ResultWriter::close(const std::string& configuration, bool is_complete) {
  hand_over();
  wait();
  file_->close({.texts = {{"format", "stripunpack results"},
                          {"program", "stripunpack " STRIPUNPACK_VERSION},
                          {"configuration", configuration},
                          {"reasons", reason_names()}},
                .numbers = {{"version", format_version}, {"complete", is_complete ? 1 : 0}}});
}

}  // namespace stripunpack
