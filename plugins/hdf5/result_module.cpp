#include "plugins/hdf5/result_module.hpp"

#include <fmt/core.h>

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
    std::vector<Table> tables;
    for (const ProductEntry& product : choose_products(job)) {
      job.consumes(product, Place::host);
      for (const TableType& type : product.description->tables) {
        if (type.needs_conditions && !job.has_conditions()) continue;
        const std::string prefix =
            std::ranges::count(tables, type.name, &Table::name) == 0 ? "" : product.producer + "_";
        tables.push_back({prefix + type.name, prefix + type.row_name});
        sources_.push_back({product, &type});
      }
    }
    job.writes_file(path_);
    writer_.emplace(create_(output_.emplace(path_, format_, force_), compression_), tables);
  }

  void write(Batch& batch) override {
    auto table = writer_->add(batch.events).begin();
    for (const auto& [product, type] : sources_) type->add_to(*table++, batch.host_view(product.index));
    events_ += batch.events.size();
  }

  void finish(Report& report) override {
    if (writer_->is_sound() && report.keeps_output(events_)) {
      // A file without events has all columns too.
      for (std::size_t i = 0; i < sources_.size() && events_ == 0; ++i) {
        AnyView nothing = sources_[i].product.description->no_events;
        nothing.cabling.shape.modules = job_->conditions == nullptr ? 0 : 1;
        sources_[i].type->add_to(writer_->add({})[i], nothing);
      }
      writer_->close(job_->configuration, !report.input_is_partial);
      output_->commit();
      if (report.input_is_partial)
        log::warn(
            fmt::format("{} has the {} events that could be read, and is marked as not complete", path_, events_));
    }
    writer_.reset();
    output_.reset();
  }

 private:
  struct TableSource {
    ProductEntry product;
    const TableType* type;
  };

  std::vector<ProductEntry> choose_products(const Job& job) const {
    std::vector<ProductEntry> chosen;
    for (const std::string& module : products_.empty() ? job.producers() : products_) {
      if (std::ranges::count(products_, module) > 1) job.reject("products", "products has '" + module + "' twice");
      if (module == "status" && std::ranges::count(job.producers(), module) == 0) continue;
      const std::vector<ProductEntry> own = job.products_of("products", module);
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
};

}  // namespace

void add_result_module(Plugin& plugin, const std::string& type, const std::string& help, OutputFormat format,
                       CreateResultFile create, unsigned default_compression) {
  plugin.types.push_back(
      {type, help, [=] { return std::make_unique<ResultModule>(format, create, default_compression); }});
}

}  // namespace stripunpack
