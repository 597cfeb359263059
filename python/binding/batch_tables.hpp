#pragma once

#include <nanobind/nanobind.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/job.hpp"

namespace stripunpack::python {

/// Lays out one table for all batches of a loop, and remembers which columns they are asked for. It is safe from any
/// thread.
class TableMaker {
 public:
  using Names = std::vector<std::string>;

  TableMaker(std::size_t product, const TableType& type, const AnyView& no_events);

  std::size_t product() const { return product_; }
  const std::string& name() const { return empty_.name; }
  /// `offsets`, and the columns of the table.
  Names columns() const;

  void note_asked(const std::string& column);
  Names asked() const;
  /// Other columns than the `wanted` ones may be empty.
  Table lay_out(const AnyView& view, const Names& wanted);
  /// Keeps the memory for a later table. Fresh memory would cost more than filling it does.
  void recycle(TableColumn column);

 private:
  std::size_t product_;
  const TableType& type_;
  Table empty_;

  mutable std::mutex mutex_;  ///< for the rest
  Names asked_;
  std::multimap<std::string, TableColumn> spare_;
};

/// A table of one batch, whose product it keeps. Most loops read the same few columns of each batch. So the worker that
/// makes this object lays out those that earlier batches were asked for, and `take` any other.
class BatchTable {
 public:
  BatchTable(std::shared_ptr<TableMaker> maker, const Batch& batch);

  const TableMaker& maker() const { return *maker_; }
  /// One of the maker's columns, as an array with memory of its own.
  nanobind::object take(const std::string& column);

 private:
  void lay_out(const TableMaker::Names& wanted);

  std::shared_ptr<TableMaker> maker_;
  std::shared_ptr<DescribedProduct> product_;
  AnyView view_;
  std::vector<std::int64_t> offsets_;
  std::map<std::string, TableColumn> ready_;
};

}  // namespace stripunpack::python
