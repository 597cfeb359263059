#include "io/hdf5/hdf5_file.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include <cerrno>
#include <map>
#include <system_error>

#include "io/hdf5/lenient_driver.hpp"
#include "support/errors.hpp"

namespace stripunpack {
namespace {

/// Owns any object of HDF5. Its C++ interface would print, and not throw, when closing fails.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, -1); }

 private:
  hid_t id_;
};

template <class T>
hid_t type_of() {
  if constexpr (std::is_same_v<T, std::int8_t>) return H5T_NATIVE_INT8;
  if constexpr (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
  if constexpr (std::is_same_v<T, std::uint16_t>) return H5T_NATIVE_UINT16;
  if constexpr (std::is_same_v<T, std::uint32_t>) return H5T_NATIVE_UINT32;
  if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
  return H5T_NATIVE_FLOAT;
}

/// HDF5 prints its errors, unless it is told otherwise on each thread.
void silence() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

class Hdf5File final : public ResultFile {
 public:
  Hdf5File(const PendingFile& output, unsigned compression)
      : path_(output.path()), compression_(compression), file_(create(output.working_path())) {}

  void append(const ResultBlock& block) override {
    silence();
    append_columns(block.events);
    for (const Table& table : block.tables) {
      const auto [entry, is_first] = rows_.emplace(table.name, 0);
      std::vector<std::uint64_t> offsets(is_first ? 1 : 0);
      for (const std::uint64_t end : table.ends) offsets.push_back(entry->second + end);
      entry->second += table.rows();
      append_values(table.name + "/offsets", offsets);
      append_columns(table);
    }
  }

  void close(const ResultNotes& notes) override {
    silence();
    const Handle text(check(H5Tcopy(H5T_C_S1)));
    check(H5Tset_size(text, H5T_VARIABLE));
    check(H5Tset_cset(text, H5T_CSET_UTF8));
    for (const auto& [name, value] : notes.texts) add_attribute(name, text, value.c_str());
    for (const auto& [name, value] : notes.numbers) add_attribute(name, H5T_NATIVE_INT, value);
    datasets_.clear();
    check(H5Fclose(file_.release()));
  }

 private:
  struct Dataset {
    Handle handle;
    hsize_t size = 0;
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
    // Without a chunk cache, values go straight from our columns to the file.
    if (compression_ == 0) check(H5Pset_cache(access, 0, 0, 0, 1));
    // The kernel takes a chunk faster if it covers whole pages.
    check(H5Pset_alignment(access, 1U << 17U, 1U << 17U));
    Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
    check<hid_t>(file);
    return file;
  }

  /// A chunk takes its whole room in the file, so its length follows that of the first block.
  Handle create_dataset(const std::string& name, hid_t type, hsize_t first_count) const {
    const hsize_t empty = 0;
    const hsize_t unlimited = H5S_UNLIMITED;
    const hsize_t chunk = std::clamp<hsize_t>(first_count, 1U << 12U, 1U << 17U);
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

  void append_columns(const Table& table) {
    for (const TableColumn& column : table.columns)
      std::visit([&](const auto& values) { this->append_values(table.name + "/" + column.name, values); },
                 column.values);
  }

  template <class T>
  void append_values(const std::string& name, const std::vector<T>& values) {
    const hsize_t count = values.size();
    if (!datasets_.contains(name)) datasets_.emplace(name, Dataset{create_dataset(name, type_of<T>(), count)});
    if (count == 0) return;
    auto& [dataset, size] = datasets_.at(name);
    const hsize_t first = std::exchange(size, size + count);
    check(H5Dset_extent(dataset, &size));
    const Handle from(check(H5Screate_simple(1, &count, nullptr)));
    const Handle to(check(H5Dget_space(dataset)));
    check(H5Sselect_hyperslab(to, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
    check(H5Dwrite(dataset, type_of<T>(), from, to, H5P_DEFAULT, values.data()));
  }

  template <class T>
  void add_attribute(const std::string& name, hid_t type, const T& value) {
    const Handle scalar(check(H5Screate(H5S_SCALAR)));
    const Handle attribute(check(H5Acreate2(file_, name.c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT)));
    check(H5Awrite(attribute, type, static_cast<const void*>(&value)));
  }

  std::string path_;
  unsigned compression_;
  Handle file_;
  std::map<std::string, Dataset> datasets_;
  std::map<std::string, std::uint64_t> rows_;  ///< of each table, so far
};

}  // namespace

std::unique_ptr<ResultFile> create_hdf5_file(const PendingFile& output, unsigned compression) {
  return std::make_unique<Hdf5File>(output, compression);
}

}  // namespace stripunpack
