#include "plugins/hdf5/result_module.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "dataformats/status.hpp"
#include "io/results/result_writer.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

class ResultModule final : public Module {
 public:
  ResultModule(OutputFormat format, CreateResultFile create, unsigned default_compression)
      : format_(format), create_(create), compression_(default_compression) {}

  void declare(Parameters& parameters) override {
    parameters.text("file", path_, "the file to write");
    parameters.list("products", products_,
                    "the modules whose products are written, by default all; `status` for none but the status");
    parameters.integer("compression", compression_, 0, 9, "the level of compression; 0 for none");
    parameters.flag("force", force_, "replace a file that exists");
  }

  void start(Job& job) override {
    if (path_.empty()) job.reject("file", "no file to write is given");
    job_ = &job.state();
    for (const ProductEntry& product : choose_products(job)) {
      job.consumes(product, Place::host);
      for (const TableType& type : product.description->tables) {
        if (type.needs_conditions && !job.has_conditions()) continue;
        const bool is_first = std::ranges::count(sources_, &type, &TableSource::type) == 0;
        sources_.push_back({product, &type, is_first ? "" : product.producer + "_"});
      }
    }
    job.writes_file(path_);
    writer_.emplace(create_(output_.emplace(path_, format_, force_), {compression_, job_->threads}));
  }

  // Each stream lays out its own tables, so that `write`, which is serial, only passes them on.
  ModuleInstance make_instance(const Stream& /*stream*/) override {
    const auto started = std::make_shared<DeviceTables>();
    const auto acquire = [this, started](const Batch& batch) {
      for (const auto& [product, type, prefix] : sources_) {
        const std::uint32_t rows = type->on_device == nullptr ? 0 : batch.host_view(product.index).rows(type->level);
        started->push_back(batch.lay_out(product.index, *type, rows, {}, batch.stream()));
      }
    };
    const auto produce = [this, started](const Batch& batch) {
      std::shared_ptr<const ResultBlock>& block = block_of(batch);
      block.reset();
      block = flatten(batch.events, std::exchange(*started, {}),
                      [&](const ProductEntry& product) { return batch.host_view(product.index); });
    };
    return {acquire, produce};
  }

  void write(Batch& batch) override {
    writer_->append(block_of(batch));
    events_ += batch.events.size();
  }

  void finish(Report& report) override {
    if (writer_->is_sound() && report.keeps_output(events_)) {
      // A file without events has all columns too.
      const auto no_events = [&](const ProductEntry& product) {
        AnyView nothing = product.description->no_events;
        nothing.cabling.shape.modules = job_->conditions == nullptr ? 0 : 1;
        return nothing;
      };
      if (events_ == 0) writer_->append(flatten({}, {}, no_events));
      writer_->close(job_->configuration, !report.input_is_partial);
      output_->commit();
      if (report.input_is_partial)
        log::warn(
            fmt::format("{} has the {} events that could be read, and is marked as not complete", path_, events_));
    }
    blocks_.clear();
    writer_.reset();
    output_.reset();
  }

 private:
  using DeviceTables = std::vector<std::optional<DeviceTable>>;

  struct TableSource {
    ProductEntry product;
    const TableType* type;
    std::string prefix;  ///< of the table's names
  };

  std::vector<ProductEntry> choose_products(const Job& job) const {
    std::vector<ProductEntry> chosen;
    for (const std::string& module : products_.empty() ? job.producers() : products_) {
      if (std::ranges::count(products_, module) > 1) job.reject("products", "products has '" + module + "' twice");
      if (module == "status" && std::ranges::count(job.producers(), module) == 0) continue;
      std::vector<ProductEntry> own = job.products_of("products", module);
      std::erase_if(own, [](const ProductEntry& product) { return product.description->tables.empty(); });
      if (own.empty() && !products_.empty())
        job.reject("products", "products: '" + module + "' makes no digis, clusters or status");
      chosen.insert(chosen.end(), own.begin(), own.end());
    }
    // Without the status, a dead module could not be told from a quiet one.
    const auto first_status = std::ranges::find(job.state().products, Status::name, &ProductEntry::type);
    if (first_status != job.state().products.end() &&
        std::ranges::count(chosen, Status::name, &ProductEntry::type) == 0)
      chosen.push_back(*first_status);
    if (chosen.empty()) job.reject("products", "no module before this one makes digis, clusters or status");
    return chosen;
  }

  std::shared_ptr<const ResultBlock> flatten(std::span<const EventId> events, DeviceTables from_device,
                                             const std::function<AnyView(const ProductEntry&)>& view_of) {
    const std::shared_ptr<ResultBlock> block = writer_->new_block();
    add_events(events, block->events);
    from_device.resize(sources_.size());
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const auto& [product, type, prefix] = sources_[i];
      if (i == block->tables.size()) block->tables.push_back({prefix + type->name, prefix + type->row_name});
      Table& table = block->tables[i];
      const std::optional<DeviceTable>& laid_out = from_device[i];
      (laid_out && laid_out->has_all_rows()) ? laid_out->copy_to(table) : type->add_to(table, view_of(product));
    }
    return block;
  }

  std::shared_ptr<const ResultBlock>& block_of(const Batch& batch) {
    const std::scoped_lock lock(mutex_);
    return blocks_[&batch];
  }

  OutputFormat format_;
  CreateResultFile create_;
  std::string path_;
  std::vector<std::string> products_;
  unsigned compression_;
  bool force_ = false;

  const JobState* job_ = nullptr;
  std::vector<TableSource> sources_;  ///< for each table
  std::uint64_t events_ = 0;
  std::optional<PendingFile> output_;
  std::optional<ResultWriter> writer_;
  std::mutex mutex_;
  std::map<const Batch*, std::shared_ptr<const ResultBlock>> blocks_;  ///< the latest of each stream
};

}  // namespace

void add_result_module(Plugin& plugin, const std::string& type, const std::string& help, OutputFormat format,
                       CreateResultFile create, unsigned default_compression) {
  plugin.types.push_back(
      {type, help, [=] { return std::make_unique<ResultModule>(format, create, default_compression); }});
}

}  // namespace stripunpack
