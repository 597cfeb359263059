#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugins/monitor/result.hpp"
#include "support/output_file.hpp"

namespace stripunpack::monitor {

/// The files for a result. One whose path is empty is not written.
struct OutputConfig {
  std::string file;                    ///< as JSON
  std::string report;                  ///< as a page
  std::string csv;                     ///< the failing, dead and hot modules
  std::string title;                   ///< of the page
  std::vector<std::string> reference;  ///< saved results to compare with
  bool force = false;
};

/// Opens the files and reads the reference at once, so that a wrong path is reported before any event is read.
class Outputs {
 public:
  explicit Outputs(const OutputConfig& config);
  /// Judges the result, logs the verdict, and writes both to the files.
  void write(MonitorResult result);

 private:
  std::string title_;
  std::optional<MonitorResult> reference_;
  std::optional<OutputFile> file_;
  std::optional<OutputFile> report_;
  std::optional<OutputFile> csv_;
};

}  // namespace stripunpack::monitor
