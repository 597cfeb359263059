#include "pipeline/run_job.hpp"

#include <filesystem>
#include <optional>

#include "support/input_file.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

/// The summary of an earlier job is replaced, and no other file.
bool has_earlier_summary(const std::string& path) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return false;
  const InputFile file(path);
  if (file.size() == 0 || file.starts_with("{\n  \"format\": \"stripunpack summary\"")) return true;
  throw ConfigError(path + " exists and is no summary; give the summary another name");
}

/// Returns whether `step` has succeeded. The summary takes the first failure, and the log any later one.
bool attempt(Summary& summary, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const std::exception& failure) {
    if (!summary.error.empty()) log::error(failure.what());
    summary.record_error();
    return false;
  }
}

}  // namespace

Summary run_job(const Config& config, Registry& registry, const std::function<Summary(Pipeline&)>& run) {
  Summary summary;
  std::string path;
  std::optional<Pipeline> pipeline;
  attempt(summary, [&] {
    path = Options::read(config.options).summary;
    pipeline.emplace(config, registry);
  });

  // A job that cannot start has a summary too, so that an older one does not pass for its own.
  std::optional<OutputFile> file;
  const auto open_file = [&] {
    const bool replaces = has_earlier_summary(path);
    if (pipeline) pipeline->require_unused(path);
    // With the older one gone now, a summary that has the name at the end is that of a job running beside this one.
    file.emplace(path, OutputFormat::json, replaces).remove_old();
  };
  if (Summary refusal; !path.empty() && !attempt(refusal, open_file)) return refusal;

  if (pipeline) attempt(summary, [&] { summary = run(*pipeline); });
  attempt(summary, [&] {
    if (!file) return;
    file->write(summary.to_json());
    file->commit();
  });
  return summary;
}

}  // namespace stripunpack
