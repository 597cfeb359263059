#include "io/hdf5/hdf5_reader.hpp"

#include <fmt/core.h>

#include <map>

#include "io/hdf5/handle.hpp"
#include "support/errors.hpp"

namespace stripunpack {
namespace {

using hdf5::Handle;

hid_t type_of(const TableColumn& column) {
  return std::visit([]<class T>(const std::vector<T>&) { return hdf5::type_of<T>(); }, column.values);
}

class Hdf5Reader final : public ResultReader {
 public:
  explicit Hdf5Reader(std::string path) : path_(std::move(path)), file_(open()) {}

  ResultNotes notes(const ResultNotes& wanted) override {
    ResultNotes notes;
    const Handle text = hdf5::text_type();
    for (const auto& [name, ignored] : wanted.texts) {
      if (char* value = nullptr; read_attribute(name, text, value) && value != nullptr) {
        notes.texts.emplace_back(name, value);
        H5free_memory(value);
      }
    }
    for (const auto& [name, ignored] : wanted.numbers) {
      if (int value = 0; read_attribute(name, H5T_NATIVE_INT, value)) notes.numbers.emplace_back(name, value);
    }
    return notes;
  }

  ResultBlock layout() override {
    ResultBlock layout;
    for (const std::string& group : members_of("/")) {
      Table& table = group == layout.events.name ? layout.events : layout.tables.emplace_back(Table{group});
      for (const std::string& column : members_of(group)) {
        if (column != "offsets") table.columns.push_back(empty_column(group, column));
      }
    }
    return layout;
  }

  void read(ResultBlock& block) override {
    const std::uint64_t events = dataset("events/index").rows;
    std::uint64_t count = std::min(events - next_, most_events_);
    std::vector<std::vector<std::uint64_t>> offsets;
    offsets.reserve(block.tables.size());
    for (const Table& table : block.tables) offsets.push_back(read_offsets(table.name + "/offsets", count, events));
    const auto rows_before = [&](std::uint64_t event) {
      std::uint64_t rows = 0;
      for (const auto& own : offsets) rows += own[event] - own[0];
      return rows;
    };
    while (count > 1 && rows_before(count - 1) >= block_rows) --count;

    read_columns(block.events, next_, count, events);
    for (std::size_t i = 0; i < block.tables.size(); ++i) {
      Table& table = block.tables[i];
      for (std::uint64_t event = 1; event <= count; ++event) table.ends.push_back(offsets[i][event] - offsets[i][0]);
      std::uint64_t all_rows = 0;
      read_rows(table.name + "/offsets", H5T_NATIVE_UINT64, events, 1, &all_rows);
      read_columns(table, offsets[i][0], table.rows(), all_rows);
    }
    next_ += count;
  }

 private:
  struct Dataset {
    Handle handle;
    hsize_t rows;
  };

  void require(bool holds, std::string_view what) const {
    if (!holds) throw FileError(fmt::format("{}: {} is damaged, or not as stripunpack writes it", path_, what));
  }

  Handle open() const {
    hdf5::silence();
    Handle file(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    if (file < 0) throw FileError(path_ + ": cannot be opened; it is cut short, damaged or still being written");
    return file;
  }

  /// Returns whether there is one.
  template <class T>
  bool read_attribute(const std::string& name, hid_t type, T& value) const {
    const Handle attribute(H5Aopen(file_, name.c_str(), H5P_DEFAULT));
    if (attribute < 0) return false;
    const Handle space(H5Aget_space(attribute));
    require(H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, static_cast<void*>(&value)) >= 0,
            "the note " + name);
    return true;
  }

  std::vector<std::string> members_of(const std::string& group) const {
    std::vector<std::string> names;
    const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    require(
        H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names, H5P_DEFAULT) >= 0,
        group);
    return names;
  }

  const Dataset& dataset(const std::string& name) {
    if (const auto found = datasets_.find(name); found != datasets_.end()) return found->second;
    Handle handle(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
    const Handle space(H5Dget_space(handle));
    hsize_t rows = 0;
    require(H5Sget_simple_extent_ndims(space) == 1 && H5Sget_simple_extent_dims(space, &rows, nullptr) >= 0, name);
    return datasets_.emplace(name, Dataset{std::move(handle), rows}).first->second;
  }

  TableColumn empty_column(const std::string& table, const std::string& name) {
    const Handle type(H5Dget_type(dataset(table + '/' + name).handle));
    const std::vector<TableColumn> all = columns_of_each_type(name);
    const auto found = std::ranges::find_if(all, [&](const auto& one) { return H5Tequal(type, type_of(one)) > 0; });
    require(found != all.end(), table + '/' + name);
    return *found;
  }

  void read_rows(const std::string& name, hid_t type, hsize_t first, hsize_t count, void* values) {
    if (count == 0) return;
    const hid_t handle = dataset(name).handle;
    const Handle from(H5Dget_space(handle));
    const Handle to(H5Screate_simple(1, &count, nullptr));
    require(H5Sselect_hyperslab(from, H5S_SELECT_SET, &first, nullptr, &count, nullptr) >= 0 &&
                H5Dread(handle, type, to, from, H5P_DEFAULT, values) >= 0,
            name);
  }

  /// Those of the next `count` of all `events`.
  std::vector<std::uint64_t> read_offsets(const std::string& name, std::uint64_t count, std::uint64_t events) {
    require(dataset(name).rows == events + 1, name);
    std::vector<std::uint64_t> offsets(count + 1);
    read_rows(name, H5T_NATIVE_UINT64, next_, offsets.size(), offsets.data());
    const auto is_wrong = [](std::uint64_t begin, std::uint64_t end) { return end - begin > most_event_rows; };
    require((next_ != 0 || offsets[0] == 0) && std::ranges::adjacent_find(offsets, is_wrong) == offsets.end(), name);
    return offsets;
  }

  void read_columns(Table& table, std::uint64_t first, std::uint64_t count, std::uint64_t all_rows) {
    for (TableColumn& column : table.columns) {
      const std::string name = table.name + '/' + column.name;
      require(dataset(name).rows == all_rows, "the length of " + name);
      const auto resize = [&](auto& values) -> void* {
        values.resize(count);
        return values.data();
      };
      read_rows(name, type_of(column), first, count, std::visit(resize, column.values));
    }
  }

  std::string path_;
  Handle file_;
  std::map<std::string, Dataset> datasets_;  ///< they stay open, and so keep their last chunk
};

}  // namespace

std::unique_ptr<ResultReader> open_hdf5_results(const std::string& path) { return std::make_unique<Hdf5Reader>(path); }

}  // namespace stripunpack
