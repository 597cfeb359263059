#pragma once

#include <optional>
#include <string>

#include "io/hdf5/hdf5_file.hpp"
#include "io/hdf5/hdf5_reader.hpp"
#include "io/root/root_io.hpp"
#include "support/input_file.hpp"

namespace stripunpack {

/// How result files of one format are read and written.
struct ResultFormat {
  OutputFormat output;
  decltype(RootIo::open_results) open;
  decltype(RootIo::create_results) create;
};

/// Goes by the file's first bytes. Empty if it is neither HDF5 nor ROOT.
inline std::optional<ResultFormat> result_format_of(const std::string& path) {
  const InputFile file(path);
  if (file.starts_with("root")) return {{OutputFormat::root, root_io(path).open_results, root_io(path).create_results}};
  if (file.starts_with("\x89HDF")) return {{OutputFormat::hdf5, open_hdf5_results, create_hdf5_file}};
  return std::nullopt;
}

}  // namespace stripunpack
