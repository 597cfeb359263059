#include <fmt/core.h>

#include "app/commands.hpp"
#include "io/hdf5/hdf5_file.hpp"
#include "io/hdf5/hdf5_reader.hpp"
#include "io/results/merge_results.hpp"
#include "io/root/root_io.hpp"
#include "support/input_file.hpp"
#include "support/interruption.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

OutputFormat format_of(const std::string& path) {
  const InputFile file(path);
  if (file.starts_with("root")) return OutputFormat::root;
  if (file.starts_with("\x89HDF")) return OutputFormat::hdf5;
  throw FileError(path + ": is no result file, as it is neither HDF5 nor ROOT; `convert` joins files of raw events");
}

}  // namespace

ExitStatus merge_command(CommandLine& line, Registry& /*registry*/) {
  std::vector<std::string> files;
  WriteSettings settings{.compression = 1, .threads = 4};  // one thread reads, and cannot keep more busy
  bool force = false;
  line.arguments("FILE", files, true, "IN... OUT: result files and the file to write, all HDF5 or all ROOT");
  Parameters own;
  own.integer("compression", settings.compression, 0, 9, "the level of compression; 0 for none");
  own.flag("force", force, "replace a file that exists");
  line.assign(own);
  line.parse();

  if (files.size() < 2) throw ConfigError("merge needs the files to read, and then the file to write");
  const std::span inputs(files.begin(), files.end() - 1);
  const std::string& path = files.back();
  require_other_file(path, inputs, "an input");
  const OutputFormat format = format_of(inputs.front());
  for (const std::string& input : inputs) {
    if (format_of(input) != format)
      throw ConfigError(
          fmt::format("one of {} and {} is HDF5 and the other ROOT; merge each kind by itself", inputs.front(), input));
  }

  const bool is_root = format == OutputFormat::root;
  const auto open = is_root ? root_io(path).open_results : open_hdf5_results;
  const auto create = is_root ? root_io(path).create_results : create_hdf5_file;
  catch_signals();
  PendingFile output(path, format, force);
  const std::uint64_t events = merge_results(inputs, open, create(output, settings));
  output.commit();
  log::info(fmt::format("{} has {} events", path, events));
  return ExitStatus::done;
}

}  // namespace stripunpack
