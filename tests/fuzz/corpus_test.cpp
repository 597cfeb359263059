#include <gtest/gtest.h>

#include <filesystem>

#include "support/input_file.hpp"
#include "tests/fuzz/targets.hpp"

namespace stripunpack::fuzz {
namespace {

namespace fs = std::filesystem;

// A seed that is refused at its first bytes would leave the fuzzer nothing to build on, so each must give something.
// The inputs named fault-* have once shown a fault, and need only pass.
TEST(FuzzCorpus, ShowsNoFaultAndEachSeedIsRead) {
  const fs::path corpus = fs::canonical("/proc/self/exe").parent_path() / STRIPUNPACK_CORPUS;
  for (const Target& target : targets) {
    ASSERT_FALSE(fs::is_empty(corpus / target.name));
    for (const fs::directory_entry& entry : fs::directory_iterator(corpus / target.name)) {
      const fs::path& path = entry.path();
      SCOPED_TRACE(path.string());
      const InputFile file(path);
      Bytes bytes(file.size());
      file.read(0, bytes);
      std::size_t found = 0;
      EXPECT_NO_THROW(found = target.run(Input(bytes)));
      EXPECT_TRUE(found > 0 || path.filename().string().starts_with("fault-"));
    }
  }
}

}  // namespace
}  // namespace stripunpack::fuzz
