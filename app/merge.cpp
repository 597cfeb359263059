#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/result_format.hpp"
#include "io/results/merge_results.hpp"
#include "support/interruption.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

ResultFormat format_of(const std::string& path) {
  if (const auto format = result_format_of(path)) return *format;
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
  const ResultFormat format = format_of(inputs.front());
  for (const std::string& input : inputs) {
    if (format_of(input).output != format.output)
      throw ConfigError(
          fmt::format("one of {} and {} is HDF5 and the other ROOT; merge each kind by itself", inputs.front(), input));
  }

  catch_signals();
  PendingFile output(path, format.output, force);
  const std::uint64_t events = merge_results(inputs, format.open, format.create(output, settings));
  output.commit();
  log::info(fmt::format("{} has {} events", path, events));
  return ExitStatus::done;
}

}  // namespace stripunpack
