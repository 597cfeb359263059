#include "io/results/result_writer.hpp"

#include <fmt/core.h>

#include "dataformats/reason.hpp"

namespace stripunpack {
namespace {

constexpr int format_version = 1;

std::string reason_names() {
  std::string names;
  for (std::uint32_t i = 0; i < reason_count; ++i)
    names += fmt::format("{}{}", i == 0 ? "" : " ", listed_name(static_cast<Reason>(i)));
  return names;
}

}  // namespace

void add_events(std::span<const EventId> events, Table& ids) {
  std::ranges::transform(events, ids.grow<std::uint32_t>("run", events.size()).begin(), &EventId::run);
  std::ranges::transform(events, ids.grow<std::uint32_t>("lumi", events.size()).begin(), &EventId::lumi);
  std::ranges::transform(events, ids.grow<std::uint64_t>("event", events.size()).begin(), &EventId::event);
  std::ranges::transform(events, ids.grow<std::uint64_t>("index", events.size()).begin(), &EventId::index);
}

std::shared_ptr<ResultBlock> ResultWriter::new_block() {
  std::shared_ptr<ResultBlock> block = blocks_.take();
  block->events.clear_rows();
  std::ranges::for_each(block->tables, &Table::clear_rows);
  return block;
}

void ResultWriter::append(const std::shared_ptr<const ResultBlock>& block) {
  try {
    file_->append(block);
  } catch (...) {
    file_.reset();
    throw;
  }
}

void ResultWriter::close(const std::string& configuration, bool is_complete) {
  file_->close(result_notes(configuration, is_complete));
}

ResultNotes result_notes(const std::string& configuration, bool is_complete) {
  return {.texts = {{"format", "stripunpack results"},
                    {"program", "stripunpack " STRIPUNPACK_VERSION},
                    {"configuration", configuration},
                    {"reasons", reason_names()}},
          .numbers = {{"version", format_version}, {"complete", is_complete ? 1 : 0}}};
}

}  // namespace stripunpack
