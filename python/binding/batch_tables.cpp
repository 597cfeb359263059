#include "python/binding/batch_tables.hpp"

#include <algorithm>

#include "cuda_utils/device_scope.hpp"
#include "python/binding/numpy.hpp"

namespace stripunpack::python {
namespace {

/// What an array owns.
struct TakenColumn {
  TableColumn column;
  std::shared_ptr<const void> loan;
  std::weak_ptr<TableMaker> maker;
};

void give_back(void* held) noexcept {
  const std::unique_ptr<TakenColumn> taken(static_cast<TakenColumn*>(held));
  if (const auto maker = taken->maker.lock()) maker->recycle(std::move(taken->column));
}

}  // namespace

TableMaker::TableMaker(std::size_t product, const TableType& type, const AnyView& no_events, std::optional<int> device,
                       std::shared_ptr<Lender> lender)
    : product_(product), type_(type), device_(device), lender_(std::move(lender)), empty_{type.name, type.row_name} {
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
  const Stream memory = maker_->lender() == nullptr ? stream_ : maker_->lender()->memory_for(stream_);
  on_device_ =
      batch.lay_out(maker_->product(), maker_->type(), maker_->expected_rows(batch.events.size()), *started_, memory);
}

void BatchTable::finish() {
  std::optional<Table> table = std::exchange(started_, {});
  std::optional<DeviceTable> on_device = std::exchange(on_device_, {});
  if (!table) return;
  if (!on_device || !on_device->has_all_rows()) return lay_out_on_host(std::move(*table));
  if (maker_->lender() != nullptr) take_loans(*table, *on_device);
  on_device->copy_to(*table);
  keep(std::move(*table));
}

void BatchTable::take_loans(const Table& table, DeviceTable& laid_out) {
  for (const TableColumn& column : table.columns) {
    const std::size_t width = std::visit([]<class T>(const std::vector<T>&) { return sizeof(T); }, column.values);
    loans_[column.name] = maker_->lender()->lend(laid_out.block_of(column.name), width * laid_out.rows());
  }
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
  auto* taken = new TakenColumn{std::move(ready_.at(column)), std::move(loans_[column]), maker_};
  const nb::capsule owner(taken, give_back);
  ready_.erase(column);
  const auto to_array = [&]<class T>(std::vector<T>& values) {
    if (!taken->loan) return to_numpy(values, owner);
    return to_numpy(std::span(static_cast<const T*>(taken->loan.get()), offsets_.back()), owner);
  };
  return std::visit(to_array, taken->column.values);
}

}  // namespace stripunpack::python
