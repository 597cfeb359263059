#include <H5Cpp.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <system_error>

#include "io/conditions/formats.hpp"
#include "io/conditions/provenance.hpp"
#include "io/hdf5/lenient_driver.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

constexpr const char* format_name = "stripunpack conditions";
/// Version 2 adds the attributes `sources` and `runs`, which a program that knows only version 1 would pass over.
constexpr int newest_version = 2;

constexpr std::array<std::pair<const char*, std::int64_t Connection::*>, 4> cabling_columns{
    {{"fed", &Connection::fed},
     {"channel", &Connection::channel},
     {"detid", &Connection::detid},
     {"pair", &Connection::pair}}};

/// Calls `visit(name, values, values in a row)` for each table that has a row for each channel.
template <class Tables, class Visit>
void for_each_table(Tables& tables, Visit visit) {
  visit("noise", tables.noise, strips_per_channel);
  visit("gain", tables.gain, apvs_per_channel);
  visit("bad", tables.bad, strips_per_channel);
  visit("pedestal", tables.pedestals, strips_per_channel);
}

template <class T>
const H5::PredType& type_of(const std::vector<T>& /*values*/) {
  if constexpr (std::is_same_v<T, float>) return H5::PredType::NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, std::uint8_t>) return H5::PredType::NATIVE_UINT8;
  if constexpr (std::is_same_v<T, std::uint16_t>) return H5::PredType::NATIVE_UINT16;
  if constexpr (std::is_same_v<T, std::uint32_t>) return H5::PredType::NATIVE_UINT32;
  return H5::PredType::NATIVE_INT64;
}

/// False if a value does not fit. HDF5 would clip a negative pedestal to 0, or cut a fraction off, without a word.
template <class T>
bool read_exactly(const H5::DataSet& dataset, std::vector<T>& values) {
  if (std::is_integral_v<T> && dataset.getTypeClass() == H5T_FLOAT) {
    // The library's own check takes every big-endian float for a fraction.
    std::vector<double> reals(values.size());
    dataset.read(reals.data(), H5::PredType::NATIVE_DOUBLE);
    const auto is_exact = [](double real) {
      using Limits = std::numeric_limits<T>;
      return std::trunc(real) == real && real >= static_cast<double>(Limits::lowest()) &&
             real < static_cast<double>(Limits::max()) + 1;
    };
    if (!std::ranges::all_of(reals, is_exact)) return false;
    std::ranges::copy(reals, values.begin());
    return true;
  }
  const H5::DSetMemXferPropList transfer;
  bool fits = true;
  const auto refuse = [](H5T_conv_except_t, hid_t, hid_t, void*, void*, void* flag) {
    *static_cast<bool*>(flag) = false;
    return H5T_CONV_UNHANDLED;
  };
  if (std::is_integral_v<T>) transfer.setTypeConvCB(refuse, &fits);
  dataset.read(values.data(), type_of(values), H5::DataSpace::ALL, H5::DataSpace::ALL, transfer);
  return fits;
}

/// While it lives, it keeps the messages of this thread's first failure in HDF5. The library's exceptions have only the
/// name of the call that failed.
class Hdf5Failure {
 public:
  Hdf5Failure() { H5Eset_auto2(H5E_DEFAULT, keep, &messages_); }
  Hdf5Failure(const Hdf5Failure&) = delete;
  Hdf5Failure& operator=(const Hdf5Failure&) = delete;
  ~Hdf5Failure() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

  std::string cause() const {
    // Words of the library, and what they mean to a user.
    constexpr std::array<std::pair<const char*, const char*>, 5> causes{
        {{"temporarily unavailable", "another program has the file open for writing; close it there"},
         {"already open for write", "a program has the file open for writing, or has ended without closing it"},
         {"required filter", "the file is compressed in a way that our HDF5 library lacks; write it with gzip"},
         {"version number", "the file has a layout that is newer than we can read with " H5_PACKAGE_STRING
                            "; write it without h5py's libver='latest'"},
         {"truncated file", "the file is cut short"}}};
    for (const auto& [words, meaning] : causes) {
      for (const std::string& message : messages_) {
        if (message.find(words) != std::string::npos) return fmt::format("{} ({})", meaning, message);
      }
    }
    return "the HDF5 library cannot read the file" + (messages_.empty() ? "" : ": " + messages_.front());
  }

 private:
  using Messages = std::vector<std::string>;

  static herr_t keep(hid_t stack, void* messages) {
    const auto append = [](unsigned, const H5E_error2_t* error, void* to) {
      if (error->desc != nullptr) static_cast<Messages*>(to)->emplace_back(error->desc);
      return 0;
    };
    return static_cast<Messages*>(messages)->empty() ? H5Ewalk2(stack, H5E_WALK_UPWARD, append, messages) : 0;
  }

  Messages messages_;  ///< the innermost first
};

class Hdf5ConditionsReader {
 public:
  explicit Hdf5ConditionsReader(const std::string& path) : path_(path), file_(path, H5F_ACC_RDONLY) { check_format(); }

  ConditionsTables read() const {
    ConditionsTables tables{.origin = path_, .describe_row = [path = path_](std::size_t row) {
                              return fmt::format("{}: row {}", path, row);
                            }};
    std::vector<std::string> names{"bad_modules"};
    const hsize_t rows = length_of("fed");
    tables.connections.resize(rows);
    for (const auto& [name, member] : cabling_columns) {
      std::vector<std::int64_t> values;
      read(names.emplace_back(name), {rows}, values);
      for (std::size_t row = 0; row < rows; ++row) tables.connections[row].*member = values[row];
    }
    for_each_table(tables, [&](const char* name, auto& values, hsize_t width) {
      if (file_.nameExists(names.emplace_back(name))) read(name, {rows, width}, values);
    });
    if (file_.nameExists("bad_modules")) read("bad_modules", {length_of("bad_modules")}, tables.bad_modules);

    // A misspelt table must not pass for one that was left out.
    for (hsize_t i = 0; i < file_.getNumObjs(); ++i) {
      const std::string name = file_.getObjnameByIdx(i);
      if (std::ranges::count(names, name) == 0)
        fail(fmt::format("unknown dataset '{}'; {}", name, suggest(name, names)));
    }
    return tables;
  }

  Provenance provenance() const {
    if (version() == 1) return {};  // attributes of these names are then the user's own
    Provenance found{.sources = text_of("sources")};
    if (!file_.attrExists("runs")) return found;
    const H5::Attribute attribute = file_.openAttribute("runs");
    std::array<std::int64_t, 2> runs{-1, -1};
    if (attribute.getTypeClass() == H5T_INTEGER && attribute.getSpace().getSimpleExtentNpoints() == 2)
      attribute.read(H5::PredType::NATIVE_INT64, runs.data());
    if (runs[0] < 0 || runs[0] > runs[1] || runs[1] > std::numeric_limits<std::uint32_t>::max())
      fail("the attribute runs must be two run numbers, the first and the last");
    found.runs = {static_cast<std::uint32_t>(runs[0]), static_cast<std::uint32_t>(runs[1])};
    return found;
  }

 private:
  int version() const {
    if (!file_.attrExists("version")) fail("the attribute version is missing");
    const H5::Attribute attribute = file_.openAttribute("version");
    int number = 0;
    if (attribute.getSpace().getSimpleExtentNpoints() == 1) attribute.read(H5::PredType::NATIVE_INT, &number);
    return number;
  }

  /// Empty if there is no such attribute.
  std::string text_of(const char* name) const {
    std::string text;
    if (!file_.attrExists(name)) return text;
    const H5::Attribute attribute = file_.openAttribute(name);
    if (attribute.getTypeClass() != H5T_STRING || attribute.getSpace().getSimpleExtentNpoints() != 1)
      fail(fmt::format("the attribute {} must be one string", name));
    attribute.read(attribute.getStrType(), text);
    return text;
  }

  void check_format() const {
    if (text_of("format") != format_name)
      fail(fmt::format("this HDF5 file has no attribute format = '{}'", format_name));
    if (const int found = version(); found < 1 || found > newest_version)
      fail(fmt::format("the format version is {}; this program reads 1 to {}", found, newest_version));
  }

  H5::DataSet open(const std::string& name) const {
    if (!file_.nameExists(name)) fail(fmt::format("the dataset '{}' is missing", name));
    return file_.openDataSet(name);
  }

  hsize_t length_of(const std::string& name) const {
    const auto length = open(name).getSpace().getSimpleExtentNpoints();
    if (length > input_count)
      fail(fmt::format("{} has {} values, more than the {} FED channels", name, length, input_count));
    return length;
  }

  template <class T>
  void read(const std::string& name, const std::vector<hsize_t>& shape, std::vector<T>& values) const {
    const H5::DataSet dataset = open(name);
    const H5::DataSpace space = dataset.getSpace();
    std::vector<hsize_t> found(space.getSimpleExtentNdims());
    space.getSimpleExtentDims(found.data());
    if (found != shape)
      fail(fmt::format("{} has the shape ({}), not ({})", name, fmt::join(found, ", "), fmt::join(shape, ", ")));
    values.resize(space.getSimpleExtentNpoints());

    if (dataset.getTypeClass() == H5T_STRING) fail(name + " has text, not numbers");
    if (!read_exactly(dataset, values)) fail(name + " has a value that is negative, too large or not a whole number");
  }

  [[noreturn]] void fail(const std::string& problem) const { throw FileError(path_ + ": " + problem); }

  std::string path_;
  H5::H5File file_;
};

template <class T>
void write(H5::H5File& file, const char* name, const std::vector<T>& values, std::vector<hsize_t> shape) {
  if (values.empty()) return;
  const H5::DataSpace space(static_cast<int>(shape.size()), shape.data());
  file.createDataSet(name, type_of(values), space).write(values.data(), type_of(values));
}

void write_attributes(H5::H5File& file, const Provenance& provenance) {
  const H5::StrType text(H5::PredType::C_S1, H5T_VARIABLE);
  file.createAttribute("format", text, {}).write(text, std::string(format_name));
  const int version = provenance.sources.empty() && !provenance.runs ? 1 : newest_version;
  file.createAttribute("version", H5::PredType::NATIVE_INT, {}).write(H5::PredType::NATIVE_INT, &version);
  text.setCset(H5T_CSET_UTF8);
  if (!provenance.sources.empty()) file.createAttribute("sources", text, {}).write(text, provenance.sources);
  if (!provenance.runs) return;
  const std::array runs{provenance.runs->first, provenance.runs->last};
  const hsize_t size = runs.size();
  file.createAttribute("runs", H5::PredType::NATIVE_UINT32, {1, &size}).write(H5::PredType::NATIVE_UINT32, runs.data());
}

template <class Result>
Result read_file(const std::string& path, Result (Hdf5ConditionsReader::*part)() const) {
  Hdf5Failure failure;  // NOLINT(misc-const-correctness): the library writes to it
  try {
    return (Hdf5ConditionsReader(path).*part)();
  } catch (const H5::Exception&) {
    throw FileError(fmt::format("{}: {}", path, failure.cause()));
  }
}

}  // namespace

ConditionsTables read_hdf5_conditions(const std::string& path) {
  return read_file<ConditionsTables>(path, &Hdf5ConditionsReader::read);
}

Provenance read_provenance(const std::string& path) {
  return InputFile(path).starts_with("\x89HDF") ? read_file(path, &Hdf5ConditionsReader::provenance) : Provenance{};
}

void write_hdf5_conditions(const ConditionsTables& tables, PendingFile& output) {
  write_hdf5_conditions(tables, {}, output);
}

void write_hdf5_conditions(const ConditionsTables& tables, const Provenance& provenance, PendingFile& output) {
  H5::Exception::dontPrint();
  try {
    const H5::FileAccPropList access;
    lenient_driver::use(access.getId());
    H5::H5File file(output.working_path(), H5F_ACC_TRUNC, H5::FileCreatPropList::DEFAULT, access);
    write_attributes(file, provenance);
    const hsize_t rows = tables.connections.size();
    for (const auto& [name, member] : cabling_columns) {
      std::vector<std::uint32_t> values(rows);
      std::ranges::transform(tables.connections, values.begin(), member);
      write(file, name, values, {rows});
    }
    for_each_table(
        tables, [&](const char* name, const auto& values, hsize_t width) { write(file, name, values, {rows, width}); });
    write(file, "bad_modules", tables.bad_modules, {tables.bad_modules.size()});
    file.close();
  } catch (const H5::Exception& error) {
    throw FileError(fmt::format("{}: cannot write ({})", output.path(), error.getDetailMsg()));
  }
  if (const int error = lenient_driver::take_error(); error != 0)
    throw FileError(fmt::format("{}: cannot write: {}", output.path(), std::generic_category().message(error)));
  output.commit();
}

}  // namespace stripunpack
