#include "plugins/results/result_writer.hpp"

#include <fmt/core.h>

#include "dataformats/reason_list.hpp"
#include "plugins/results/flatten.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

constexpr int format_version = 1;
/// A block is written once it has this many rows in all its tables, counting each event as many as `rows_per_event`.
constexpr std::uint64_t block_rows = 1U << 19U;
constexpr std::uint64_t rows_per_event = 64;

void clear_rows(ResultTable& table) {
  table.ends.clear();
  for (ResultColumn& column : table.columns) std::visit([](auto& values) { values.clear(); }, column.values);
}

bool is_full(const ResultBlock& block) {
  std::uint64_t rows = 0;
  for (const ResultTable& table : block.tables) rows += table.rows() + (table.ends.size() * rows_per_event);
  return rows >= block_rows;
}

std::string reason_names() {
  std::string names;
  for (std::uint32_t i = 0; i < reason_count; ++i)
    names += fmt::format("{}{}", i == 0 ? "" : " ", listed_name(static_cast<Reason>(i)));
  return names;
}

}  // namespace

void ResultWriter::declare(Parameters& parameters) {
  parameters.text("file", path_, "the file to write");
  parameters.list("products", products_,
                  "the modules whose digis or clusters are written, by default all; `status` for none but the status");
  parameters.integer("compression", compression_, 0, 9, "the level of compression; 0 for none");
  parameters.flag("force", force_, "replace a file that exists");
}

void ResultWriter::start(Job& job) {
  if (path_.empty()) job.reject("file", "no file to write is given");
  choose_tables(job);
  writing_ = filling_;
  configuration_ = job.configuration();
  job.writes_file(path_);
  file_ = create(output_.emplace(path_, format_, force_), compression_);
}

void ResultWriter::choose_tables(Job& job) {
  bool has_status = false;
  const std::vector<std::string> modules = products_.empty() ? job.producers() : products_;
  for (const std::string& module : modules) {
    if (std::ranges::count(modules, module) > 1) job.reject("products", "products has '" + module + "' twice");
    if (module != "status") job.require_producer("products", module);
    const std::size_t before = fillers_.size();
    if (job.offers<Digis>(module)) add_table(job, module, {"digis", "digi"}, flatten::digis);
    if (job.offers<Clusters>(module)) {
      add_table(job, module, {"clusters", "cluster"}, flatten::clusters);
      add_table(job, module, {"amplitudes", "amplitude"}, flatten::amplitudes);
    }
    if (job.offers<Status>(module)) {
      add_status(job, module);
      has_status = true;
    }
    if (fillers_.size() == before && !products_.empty() && module != "status")
      job.reject("products", "products: '" + module + "' makes no digis, clusters or status");
  }
  // Without the status, a dead module could not be told from a quiet one.
  const std::vector<std::string> all = job.producers();
  const auto unpacker =
      std::ranges::find_if(all, [&](const std::string& module) { return job.offers<Status>(module); });
  if (!has_status && unpacker != all.end()) add_status(job, *unpacker);
  if (fillers_.empty()) job.reject("products", "no module before this one makes digis, clusters or status");
}

void ResultWriter::add_status(Job& job, const std::string& module) {
  add_table(job, module, {"status", "status"}, flatten::status);
  if (job.conditions() != nullptr) add_table(job, module, {"bad_modules", "bad_module"}, flatten::bad_modules);
}

template <class View>
void ResultWriter::add_table(Job& job, const std::string& module, ResultTable table,
                             void (*flatten)(const View&, ResultTable&)) {
  if (std::ranges::count(filling_.tables, table.name, &ResultTable::name) != 0) {
    table.name = module + "_" + table.name;
    table.row_name = module + "_" + table.row_name;
  }
  filling_.tables.push_back(std::move(table));
  View no_events{};
  no_events.cabling.shape.modules = job.conditions() == nullptr ? 0 : 1;
  fillers_.emplace_back(
      [=, token = job.consumes<Product<View>>("products", module, Place::host)](Batch* batch, ResultTable& filled) {
        flatten(batch == nullptr ? no_events : batch->get(token).host(), filled);
      });
}

void ResultWriter::fill(Batch* batch) {
  flatten::events(batch == nullptr ? std::span<const EventId>() : batch->events, filling_.events);
  for (std::size_t i = 0; i < fillers_.size(); ++i) fillers_[i](batch, filling_.tables[i]);
}

void ResultWriter::write(Batch& batch) {
  if (is_full(filling_)) hand_over();
  fill(&batch);
  events_ += batch.events.size();
}

void ResultWriter::hand_over() {
  wait();
  std::swap(filling_, writing_);
  written_ = std::async(std::launch::async, [this] { file_->append(writing_); });
  clear_rows(filling_.events);
  std::ranges::for_each(filling_.tables, clear_rows);
}

void ResultWriter::wait() {
  try {
    if (written_.valid()) written_.get();
  } catch (...) {
    file_.reset();
    throw;
  }
}

void ResultWriter::finish(Report& report) {
  wait();
  if (file_ && report.keeps_output(events_)) {
    if (events_ == 0) fill(nullptr);
    hand_over();
    wait();
    file_->close({.texts = {{"format", "stripunpack results"},
                            {"program", "stripunpack " STRIPUNPACK_VERSION},
                            {"configuration", configuration_},
                            {"reasons", reason_names()}},
                  .numbers = {{"version", format_version}, {"complete", report.input_is_partial ? 0 : 1}}});
    output_->commit();
    if (report.input_is_partial)
      log::warn(fmt::format("{} has the {} events that could be read, and is marked as not complete", path_, events_));
  }
  file_.reset();
  output_.reset();
}

}  // namespace stripunpack
