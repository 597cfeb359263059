#include "python/binding/batch_tables.hpp"

#include <algorithm>

#include "cuda_utils/device_scope.hpp"
#include "python/binding/numpy.hpp"

namespace stripunpack::python {
namespace {

/// What an array owns.
struct LentColumn {
  TableColumn column;
  std::weak_ptr<TableMaker> lender;
};

void give_back(void* held) noexcept {
  const std::unique_ptr<LentColumn> lent(static_cast<LentColumn*>(held));
  if (const auto lender = lent->lender.lock()) lender->recycle(std::move(lent->column));
}

}  // namespace

TableMaker::TableMaker(std::size_t product, const TableType& type, const AnyView& no_events, std::optional<int> device)
    : product_(product), type_(type), device_(device), empty_{type.name, type.row_name} {
  type.add_to(empty_, no_events);
}

TableMaker::Names TableMaker::columns() const {
  Names names{"offsets"};
  std::ranges::transform(empty_.columns, std::back_inserter(names), &TableColumn::name);
  return names;
}

void TableMaker::note_asked(const std::string& column) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(asked_, column) == 0) asked_.push_back(column);
}

TableMaker::Names TableMaker::asked() const {
  const std::scoped_lock lock(mutex_);
  return asked_;
}

Table TableMaker::new_table(const Names& wanted) {
  Table table = empty_;
  for (TableColumn& column : table.columns) {
    if (std::ranges::count(wanted, column.name) == 0) table.unwanted.push_back(column.name);
    const std::scoped_lock lock(mutex_);
    if (auto spare = spare_.extract(column.name)) column = std::move(spare.mapped());
  }
  table.clear_rows();
  return table;
}

std::uint32_t TableMaker::expected_rows(std::size_t events) const {
  constexpr double margin = 1.125;
  const std::scoped_lock lock(mutex_);
  return static_cast<std::uint32_t>(
      std::min<double>(margin * rows_per_event_ * static_cast<double>(events), UINT32_MAX));
}

void TableMaker::note_rows(const Table& table) {
  constexpr double fading = 0.98;
  const std::scoped_lock lock(mutex_);
  rows_per_event_ =
      std::max(fading * rows_per_event_, static_cast<double>(table.rows()) / static_cast<double>(table.ends.size()));
}

void TableMaker::recycle(TableColumn column) {
  constexpr std::size_t most_spare = 32;
  // In a child of `fork` the mutex may stay locked for ever.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && spare_.count(column.name) < most_spare) spare_.emplace(std::string(column.name), std::move(column));
}

BatchTable::BatchTable(std::shared_ptr<TableMaker> maker, const Batch& batch)
    : maker_(std::move(maker)), product_(batch.share(maker_->product())), stream_(batch.stream()) {
  const TableMaker::Names asked = maker_->asked();
  if (asked.empty()) return;
  started_ = maker_->new_table(asked);
  on_device_ = batch.lay_out(maker_->product(), maker_->type(), maker_->expected_rows(batch.events.size()), *started_);
}

void BatchTable::finish() {
  std::optional<Table> table = std::exchange(started_, {});
  const std::optional<DeviceTable> on_device = std::exchange(on_device_, {});
  if (on_device && on_device->copy_to(*table)) return keep(std::move(*table));
  if (table) lay_out_on_host(std::move(*table));
}

void BatchTable::lay_out_on_host(Table table) {
  if (!product_->is_on_host()) {
    const DeviceScope scope(maker_->device());
    product_->fetch(stream_);
  }
  maker_->type().add_to(table, product_->view(Place::host, stream_));
  keep(std::move(table));
}

void BatchTable::keep(Table table) {
  maker_->note_rows(table);
  offsets_.assign(1, 0);
  offsets_.insert(offsets_.end(), table.ends.begin(), table.ends.end());
  for (TableColumn& column : table.columns) {
    if (table.wants(column.name)) {
      ready_.emplace(std::string(column.name), std::move(column));
    } else {
      maker_->recycle(std::move(column));
    }
  }
}

nb::object BatchTable::take(const std::string& column) {
  maker_->note_asked(column);
  if (column == "offsets" ? offsets_.empty() : !ready_.contains(column)) lay_out_on_host(maker_->new_table({column}));
  if (column == "offsets") return to_numpy(offsets_);
  auto* lent = new LentColumn{std::move(ready_.at(column)), maker_};
  const nb::capsule owner(lent, give_back);
  ready_.erase(column);
  return std::visit([&](auto& values) { return to_numpy(values, owner); }, lent->column.values);
}

}  // namespace stripunpack::python
