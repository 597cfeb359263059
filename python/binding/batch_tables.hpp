#pragma once

#include <nanobind/nanobind.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cuda_utils/lender.hpp"
#include "engine/job.hpp"

namespace stripunpack::python {

/// Lays out one table for all batches of a loop, and remembers which columns they are asked for. It is safe from any
/// thread.
class TableMaker {
 public:
  using Names = std::vector<std::string>;

  /// Without a `lender`, the GPU's columns are copied.
  TableMaker(std::size_t product, const TableType& type, const AnyView& no_events, std::optional<int> device,
             std::shared_ptr<Lender> lender);

  std::size_t product() const { return product_; }
  const TableType& type() const { return type_; }
  std::optional<int> device() const { return device_; }
  Lender* lender() const { return lender_.get(); }
  const std::string& name() const { return empty_.name; }
  /// `offsets`, and the columns of the table.
  Names columns() const;

  void note_asked(const std::string& column);
  Names asked() const;
  /// A table without rows. Other columns than the `wanted` ones may stay empty.
  Table new_table(const Names& wanted);
  /// The GPU's columns are fetched before their length is known. They get a little more room than recent ones took.
  std::uint32_t expected_rows(std::size_t events) const;
  void note_rows(const Table& table);
  /// Keeps the memory for a later table. Fresh memory would cost more than filling it does.
  void recycle(TableColumn column);

 private:
  std::size_t product_;
  const TableType& type_;
  std::optional<int> device_;
  std::shared_ptr<Lender> lender_;
  Table empty_;

  mutable std::mutex mutex_;  ///< for the rest
  Names asked_;
  double rows_per_event_ = 0;
  std::multimap<std::string, TableColumn> spare_;
};

/// A table of one batch, whose product it keeps. Most loops read the same few columns of each batch. So the pipeline
/// lays out those that earlier batches were asked for, and `take` any other. A product that has stayed on the GPU is
/// fetched only if the host has to lay it out.
class BatchTable {
 public:
  /// Queues the GPU's work. `finish` does the host's, once the batch's stream has finished.
  BatchTable(std::shared_ptr<TableMaker> maker, const Batch& batch);
  void finish();

  const TableMaker& maker() const { return *maker_; }
  /// One of the maker's columns, as an array with memory of its own.
  nanobind::object take(const std::string& column);

 private:
  void take_loans(const Table& table, DeviceTable& laid_out);
  void lay_out_on_host(Table table);
  void keep(Table table);

  std::shared_ptr<TableMaker> maker_;
  std::shared_ptr<DescribedProduct> product_;
  Stream stream_;
  std::optional<Table> started_;  ///< until `finish`, like the next
  std::optional<DeviceTable> on_device_;
  std::vector<std::int64_t> offsets_;
  std::map<std::string, TableColumn> ready_;
  /// The values of those ready columns that have stayed in the pinned memory that they came to.
  std::map<std::string, std::shared_ptr<const void>> loans_;
};

}  // namespace stripunpack::python
