#include "tests/helpers/backends.hpp"

#include <cstdlib>

#include "support/errors.hpp"

namespace stripunpack::testing {

void WithContext::open(Backend backend, PoolOptions pools) {
  backend_ = backend;
  // Poison would count as written, and hide from compute-sanitizer's initcheck what it is there to find.
  if (std::getenv("STRIPUNPACK_NO_POISON") != nullptr) pools.poison.reset();  // NOLINT(concurrency-mt-unsafe)
  try {
    context_.emplace(ContextOptions{backend == Backend::cuda ? std::optional(0) : std::nullopt, pools, pools});
  } catch (const DeviceError& error) {
    const char* required = std::getenv("STRIPUNPACK_REQUIRE_GPU");  // NOLINT(concurrency-mt-unsafe)
    if (required != nullptr && std::string_view(required) == "1") FAIL() << error.what();
    GTEST_SKIP() << error.what();
  }
  stream_ = context_->make_stream();
}

}  // namespace stripunpack::testing
