#include "python/binding/components.hpp"

#include <algorithm>

#include "cuda_utils/gpu.hpp"
#include "dataformats/status.hpp"

namespace stripunpack::python {
namespace {

class GivenConditions final : public ConditionsStore {
 public:
  explicit GivenConditions(const api::Conditions& given) : given_(api::Conditions::State::of(given)) {}

  void start(Job& job) override {
    // The pipeline has a context of its own, and perhaps another device.
    conditions_ = std::make_shared<const Conditions>(given_->tables, job.context().make_stream());
    if (given_->is_region) checked.insert(conditions_->origin());
  }
  std::shared_ptr<const Conditions> for_all_runs() const override { return conditions_; }

 private:
  std::shared_ptr<const api::Conditions::State> given_;
  std::shared_ptr<const Conditions> conditions_;
};

class TablesModule final : public Module {
 public:
  explicit TablesModule(LaidOutTables& output) : output_(output) {}

  void start(Job& job) override {
    const std::optional<int> device = job.context().device();
    std::shared_ptr<Lender> lender;
    if constexpr (with_cuda) {
      if (job.context().pins_freely())
        lender =
            std::make_shared<Lender>([device] { return gpu::make_pinned_upstream(*device, gpu::Pinning::inherited); });
    }
    for (const ProductEntry& product : job.state().products) {
      if (product.description == nullptr) continue;
      // Few loops read the status, and it is quick to fetch for those.
      const bool may_stay =
          product.type == Status::name || std::ranges::all_of(product.description->tables, &TableType::on_device);
      job.consumes(product, may_stay && job.context().has_gpu() ? Place::device : Place::host);
      AnyView nothing = product.description->no_events;
      nothing.cabling.shape.modules = job.has_conditions() ? 1 : 0;
      for (const TableType& type : product.description->tables) {
        if (job.has_conditions() || !type.needs_conditions)
          makers_.push_back(std::make_shared<TableMaker>(product.index, type, nothing, device, lender));
      }
    }
  }

  ModuleInstance make_instance(const Stream& /*stream*/) override {
    const auto tables = std::make_shared<std::vector<BatchTable>>();
    const auto acquire = [this, tables](const Batch& batch) {
      for (const auto& maker : makers_) tables->emplace_back(maker, batch);
    };
    const auto produce = [this, tables](const Batch& batch) {
      std::vector<BatchTable> started = std::exchange(*tables, {});
      std::ranges::for_each(started, &BatchTable::finish);
      output_.put(batch, std::move(started));
    };
    return {acquire, produce};
  }

 private:
  LaidOutTables& output_;
  std::vector<std::shared_ptr<TableMaker>> makers_;
};

void add_type(Registry& registry, const std::string& type, std::function<std::unique_ptr<Component>()> make) {
  registry.add({.name = type, .types = {{.name = type, .make = std::move(make)}}});
}

}  // namespace

void add_conditions(Config& config, Registry& registry, const api::Conditions& conditions) {
  config.conditions.type = "python_conditions";
  add_type(registry, config.conditions.type, [conditions] { return std::make_unique<GivenConditions>(conditions); });
}

void LaidOutTables::add_module(Config& config, Registry& registry) {
  add_type(registry, config.add_module("tables", "python_tables").type,
           [this] { return std::make_unique<TablesModule>(*this); });
}

void LaidOutTables::put(const Batch& batch, std::vector<BatchTable> tables) {
  const std::scoped_lock lock(mutex_);
  tables_[&batch] = std::move(tables);
}

std::vector<BatchTable> LaidOutTables::take(const Batch& batch) {
  const std::scoped_lock lock(mutex_);
  return std::move(tables_.at(&batch));
}

}  // namespace stripunpack::python
