// libFuzzer's entry. STRIPUNPACK_FUZZ_TARGET names the target.

#include <algorithm>
#include <cstdlib>

#include "tests/fuzz/targets.hpp"

namespace stripunpack::fuzz {
namespace {

Target chosen_target() {
  const char* name = std::getenv("STRIPUNPACK_FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
  const auto* found = std::ranges::find(targets, name == nullptr ? "" : name, &Target::name);
  require(found != targets.end(), "STRIPUNPACK_FUZZ_TARGET names a folder of tests/fuzz/corpus");
  return *found;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Target target = chosen_target();
  target.run(Input({data, size}));
  return 0;
}

}  // namespace stripunpack::fuzz
