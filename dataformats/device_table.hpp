#pragma once

#include <functional>
#include <vector>

#include "cuda_utils/bus.hpp"
#include "cuda_utils/copy.hpp"
#include "dataformats/table.hpp"

namespace stripunpack {

/// The rows of a table that the GPU lays out, on their way to the host.
class DeviceTable {
 public:
  DeviceTable(std::uint32_t events, std::uint32_t most_rows, const Stream& stream)
      : stream_(stream), most_rows_(most_rows), ends_(make_host_unique<std::uint32_t[]>(events, stream)) {}

  /// Pinned memory, in which a kernel notes where the rows of each event end.
  std::uint32_t* ends() const { return ends_.get(); }

  /// Queues the download of a column. One that is null stays empty.
  template <class T>
  void fetch(const char* name, const T* on_device) {
    const std::uint32_t count = on_device == nullptr ? 0 : most_rows_;
    const auto values = std::make_shared<host_ptr<T[]>>(count == 0 ? nullptr : make_host_unique<T[]>(count, stream_));
    if (stream_.bus() != nullptr) stream_.bus()->note_download(count * sizeof(T));
    download(span_of(*values), DeviceSpan<T>{const_cast<T*>(on_device), count}, count, stream_);
    columns_.emplace_back([name, values](Table& table, std::uint32_t rows) {
      std::vector<T>& column = table.column<T>(name);
      if (*values) column.assign(values->get(), values->get() + rows);
    });
  }

  /// Fills a table without rows, once the stream has finished. False if there were more than `most_rows`.
  bool copy_to(Table& table) const {
    const std::span<const std::uint32_t> ends = span_of(ends_);
    if (ends.back() > most_rows_) return false;
    table.ends.assign(ends.begin(), ends.end());
    for (const auto& copy : columns_) copy(table, ends.back());
    return true;
  }

 private:
  Stream stream_;
  std::uint32_t most_rows_;
  host_ptr<std::uint32_t[]> ends_;
  std::vector<std::function<void(Table&, std::uint32_t rows)>> columns_;
};

}  // namespace stripunpack
