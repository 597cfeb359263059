#include "io/hdf5/hdf5_file.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include <cerrno>
#include <chrono>
#include <map>
#include <optional>
#include <system_error>

#include "io/hdf5/chunk.hpp"
#include "io/hdf5/handle.hpp"
#include "io/hdf5/lenient_driver.hpp"
#include "io/hdf5/reserved_space.hpp"
#include "io/results/ordered_tasks.hpp"
#include "io/results/recycler.hpp"
#include "support/errors.hpp"

namespace stripunpack {
namespace {

using hdf5::Chunk;
using hdf5::Handle;
using hdf5::silence;

/// The most that the default chunk cache of a reader holds.
constexpr std::size_t chunk_bytes = 1U << 20U;
/// Without compression, more would only wait for the one that writes.
constexpr unsigned most_copying_threads = 3;
/// A copy is written faster by the core that made it. That is worth a wait for the two others.
constexpr std::chrono::microseconds copying_patience(1000);

std::size_t bytes_of(const ResultBlock& block) {
  std::size_t bytes = 0;
  for (const Table& table : block.tables) {
    for (const TableColumn& column : table.columns)
      bytes += std::visit([](const auto& values) { return std::span(values).size_bytes(); }, column.values);
  }
  return bytes;
}

/// Cuts the columns into chunks. Tasks encode those, and their steps give them to HDF5 as they are to be stored.
class Hdf5File final : public ResultFile {
 public:
  Hdf5File(const PendingFile& output, WriteSettings settings)
      : path_(output.path()),
        compression_(settings.compression),
        threads_(compression_ == 0 ? std::min(settings.threads, most_copying_threads) : settings.threads),
        file_(create(output.working_path())),
        space_(std::in_place, output.working_path()),
        tasks_(threads_, (2 * threads_) + 2, compression_ == 0 ? copying_patience : std::chrono::microseconds()) {}

  void append(const std::shared_ptr<const ResultBlock>& block) override {
    const Chunk::Owner owner{block, bytes_of(*block)};
    const auto append_columns = [&](const Table& table) {
      for (const TableColumn& column : table.columns) {
        std::visit([&](const auto& values) { this->append_values(table.name + "/" + column.name, values, owner); },
                   column.values);
      }
    };
    append_columns(block->events);
    for (const Table& table : block->tables) {
      const auto [entry, is_first] = rows_.emplace(table.name, 0);
      const auto offsets = std::make_shared<std::vector<std::uint64_t>>(is_first ? 1 : 0);
      for (const std::uint64_t end : table.ends) offsets->push_back(entry->second + end);
      entry->second += table.rows();
      append_values(table.name + "/offsets", *offsets, {offsets});
      append_columns(table);
    }
  }

  void close(const ResultNotes& notes) override {
    for (auto& [name, dataset] : datasets_) {
      // A chunk takes its whole room in the file, so a short column gets a short one.
      if (dataset.rows == 0) dataset.chunk.shrink_to_fit();
      if (dataset.rows == 0 || dataset.chunk.rows() != 0) submit(dataset);
    }
    tasks_.finish();
    silence();
    const Handle text = hdf5::text_type();
    for (const auto& [name, value] : notes.texts) add_attribute(name, text, value.c_str());
    for (const auto& [name, value] : notes.numbers) add_attribute(name, H5T_NATIVE_INT, value);
    datasets_.clear();
    check(H5Fclose(file_.release()));
    space_.reset();
  }

 private:
  struct Dataset {
    std::string name;
    hid_t type;
    Chunk chunk;                   ///< the one that is being filled
    hsize_t rows = 0;              ///< before that
    std::optional<Handle> handle;  ///< only for the steps
  };

  template <class Result>
  Result check(Result result) const {
    const int noted = lenient_driver::take_error();
    if (result >= 0 && noted == 0) return result;
    throw FileError(
        fmt::format("{}: cannot write: {}", path_, std::generic_category().message(noted == 0 ? errno : noted)));
  }

  Handle create(const std::string& path) const {
    silence();
    const Handle access(check(H5Pcreate(H5P_FILE_ACCESS)));
    check(lenient_driver::use(access));
    // The kernel takes a chunk faster if it covers whole pages.
    if (compression_ == 0) check(H5Pset_alignment(access, chunk_bytes, 1U << 17U));
    Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
    check<hid_t>(file);
    return file;
  }

  Handle create_dataset(const std::string& name, hid_t type, hsize_t chunk) const {
    const hsize_t empty = 0;
    const hsize_t unlimited = H5S_UNLIMITED;
    const Handle space(check(H5Screate_simple(1, &empty, &unlimited)));
    const Handle links(check(H5Pcreate(H5P_LINK_CREATE)));
    check(H5Pset_create_intermediate_group(links, 1));
    const Handle layout(check(H5Pcreate(H5P_DATASET_CREATE)));
    check(H5Pset_chunk(layout, 1, &chunk));
    check(H5Pset_obj_track_times(layout, false));
    if (compression_ == 0) {
      check(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
    } else {
      check(H5Pset_shuffle(layout));
      check(H5Pset_deflate(layout, compression_));
    }
    return Handle(check(H5Dcreate2(file_, name.c_str(), type, space, links, layout, H5P_DEFAULT)));
  }

  template <class T>
  void append_values(const std::string& name, const std::vector<T>& values, const Chunk::Owner& owner) {
    if (!datasets_.contains(name))
      datasets_.emplace(name, Dataset{name, hdf5::type_of<T>(), Chunk(sizeof(T), chunk_bytes / sizeof(T))});
    Dataset& dataset = datasets_.at(name);
    for (auto rest = std::as_bytes(std::span(values)); !rest.empty();) {
      rest = dataset.chunk.add(rest, owner);
      if (dataset.chunk.is_full()) submit(dataset);
    }
  }

  void submit(Dataset& dataset) {
    const hsize_t first = std::exchange(dataset.rows, dataset.rows + dataset.chunk.rows());
    tasks_.submit([this, &dataset, first, chunk = dataset.chunk.take()] {
      const std::shared_ptr<Chunk::Buffers> buffers = buffers_.take();
      const std::span<const std::uint8_t> bytes = chunk.encode(compression_, *buffers);
      return [this, &dataset, first, end = first + chunk.rows(), length = chunk.length(), buffers, bytes] {
        silence();
        if (!dataset.handle) dataset.handle.emplace(create_dataset(dataset.name, dataset.type, length));
        if (end == 0) return;
        space_->before_writing(bytes.size());
        check(H5Dset_extent(*dataset.handle, &end));
        check(H5Dwrite_chunk(*dataset.handle, H5P_DEFAULT, 0, &first, bytes.size(), bytes.data()));
      };
    });
  }

  template <class T>
  void add_attribute(const std::string& name, hid_t type, const T& value) {
    const Handle scalar(check(H5Screate(H5S_SCALAR)));
    const Handle attribute(check(H5Acreate2(file_, name.c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT)));
    check(H5Awrite(attribute, type, static_cast<const void*>(&value)));
  }

  std::string path_;
  unsigned compression_;
  unsigned threads_;
  Handle file_;
  std::optional<hdf5::ReservedSpace> space_;  ///< only for the steps
  std::map<std::string, Dataset> datasets_;
  std::map<std::string, std::uint64_t> rows_;  ///< of each table, so far
  Recycler<Chunk::Buffers> buffers_;
  OrderedTasks tasks_;  ///< last, so that its threads end first
};

}  // namespace

std::unique_ptr<ResultFile> create_hdf5_file(const PendingFile& output, WriteSettings settings) {
  return std::make_unique<Hdf5File>(output, settings);
}

}  // namespace stripunpack
