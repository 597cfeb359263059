#pragma once

#include <functional>

#include "pipeline/pipeline.hpp"

namespace stripunpack {

/// Runs `config` to its summary, and writes that to the file that the options name. Every front end goes through here.
///
/// Nothing is thrown: each failure is in the summary, which has no back end if the job could not start. `run` calls
/// that of the pipeline, with whatever the front end has to do around it.
Summary run_job(const Config& config, Registry& registry, const std::function<Summary(Pipeline&)>& run);

}  // namespace stripunpack
