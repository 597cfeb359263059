#include "cuda_utils/trace.hpp"

#if STRIPUNPACK_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace stripunpack {

#if STRIPUNPACK_WITH_CUDA
TraceRange::TraceRange(const char* name) { nvtxRangePushA(name); }
TraceRange::~TraceRange() { nvtxRangePop(); }
#else
TraceRange::TraceRange(const char* /*name*/) {}
TraceRange::~TraceRange() = default;
#endif

}  // namespace stripunpack
