#include "io/root/root_io.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "support/errors.hpp"

namespace stripunpack {

const RootIo& root_io(const std::string& path) {
  static const char in_this_library = 0;
  Dl_info self{};
  ::dladdr(&in_this_library, &self);
  const auto file = std::filesystem::path(self.dli_fname).replace_filename("stripunpack/root_io.so");
  if (!std::filesystem::exists(file)) {
    throw FileError(path +
                    ": ROOT files need the root plugin built with ROOT, and this build is without; to get it, run "
                    "`scripts/setup --with-root` and then `scripts/build`");
  }
  // ROOT's interpreter looks its libraries up among the global symbols.
  void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* symbol = library == nullptr ? nullptr : ::dlsym(library, "stripunpack_root_io");
  if (symbol == nullptr) {
    const char* cause = ::dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own
    throw FileError(fmt::format("{}: cannot load ROOT ({}); see ROOT in docs/files.md", path, cause));
  }
  return *reinterpret_cast<const RootIo* (*)()>(symbol)();
}

}  // namespace stripunpack
