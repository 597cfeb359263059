#pragma once

#include <functional>

#include "pipeline/pipeline.hpp"

namespace stripunpack {

/// Runs `config` to its summary, and writes that to the file that the options name. Every front end goes through here.
///
/// Nothing is thrown: each failure is in the summary, which has no back end if the job could not start. A front end
/// with something to do just before or after the events gives a `run` of its own.
Summary run_job(Config config, Registry& registry, const std::function<Summary(Pipeline&)>& run = &Pipeline::run);

}  // namespace stripunpack
