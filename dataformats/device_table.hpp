#pragma once

#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "cuda_utils/bus.hpp"
#include "cuda_utils/copy.hpp"
#include "dataformats/table.hpp"

namespace stripunpack {

/// The rows of a table that the GPU lays out, on their way to the host.
class DeviceTable {
 public:
  /// `memory` is the stream that the pinned columns are allocated for.
  DeviceTable(std::uint32_t events, std::uint32_t most_rows, const Stream& stream, Stream memory)
      : stream_(stream),
        memory_(std::move(memory)),
        most_rows_(most_rows),
        ends_(make_host_unique<std::uint32_t[]>(events, stream)) {}

  const Stream& stream() const { return stream_; }
  std::uint32_t most_rows() const { return most_rows_; }
  /// Pinned memory, in which a kernel notes where the rows of each event end.
  std::uint32_t* ends() const { return ends_.get(); }

  /// Queues the download of a column. One that is null stays empty.
  template <class T>
  void fetch(const char* name, const T* on_device) {
    Fetched& column = columns_.emplace_back(Fetched{name, assign<T>});
    const std::size_t bytes = on_device == nullptr ? 0 : most_rows_ * sizeof(T);
    if (bytes == 0) return;
    column.block = make_host_unique<std::byte[]>(bytes, memory_);
    if (stream_.bus() != nullptr) stream_.bus()->note_download(bytes);
    const DeviceSpan<std::byte> from{reinterpret_cast<std::byte*>(const_cast<T*>(on_device)), bytes};
    download(span_of(column.block), from, bytes, stream_);
  }

  // The rest is for when the stream has finished.

  std::uint32_t rows() const { return span_of(ends_).back(); }
  bool has_all_rows() const { return rows() <= most_rows_; }
  /// The block that a column has arrived in. If the caller moves it away, the column counts as empty.
  host_ptr<std::byte[]>& block_of(std::string_view name) {
    const auto found = std::ranges::find(columns_, name, &Fetched::name);
    if (found == columns_.end()) throw std::logic_error("a table has a column that the GPU does not lay out");
    return found->block;
  }

  /// Fills a table without rows. It needs all rows.
  void copy_to(Table& table) const {
    table.ends.assign(span_of(ends_).begin(), span_of(ends_).end());
    for (const Fetched& column : columns_)
      column.assign(table, column.name, column.block.get(), column.block ? rows() : 0);
  }

 private:
  struct Fetched {
    std::string_view name;
    void (*assign)(Table&, std::string_view name, const void* values, std::uint32_t rows);
    host_ptr<std::byte[]> block;
  };

  template <class T>
  static void assign(Table& table, std::string_view name, const void* values, std::uint32_t rows) {
    table.column<T>(name).assign(static_cast<const T*>(values), static_cast<const T*>(values) + rows);
  }

  Stream stream_;
  Stream memory_;
  std::uint32_t most_rows_;
  host_ptr<std::uint32_t[]> ends_;
  std::vector<Fetched> columns_;
};

}  // namespace stripunpack
