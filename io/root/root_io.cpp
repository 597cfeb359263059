#include "io/root/root_io.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "io/root/uproot_process.hpp"
#include "io/root/uproot_tree.hpp"
#include "support/errors.hpp"

namespace stripunpack {
namespace {

/// ROOT, or why it is not to be had.
struct LoadedRoot {
  const RootIo* io = nullptr;
  std::string obstacle;
};

LoadedRoot load_root() {
  const std::filesystem::path file = plugin_folder() / "root_io.so";
  if (!std::filesystem::exists(file)) {
    return {.obstacle =
                "this build is without ROOT; to get it, run `scripts/setup --with-root` and then `scripts/build`"};
  }
  // ROOT's interpreter looks its libraries up among the global symbols.
  void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* symbol = library == nullptr ? nullptr : ::dlsym(library, "stripunpack_root_io");
  if (symbol == nullptr) {
    const char* cause = ::dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own
    return {.obstacle = fmt::format("cannot load ROOT ({}); see ROOT in docs/files.md", cause)};
  }
  return {reinterpret_cast<const RootIo* (*)()>(symbol)()};
}

}  // namespace

const RootIo& root_io(const std::string& path) {
  const LoadedRoot root = load_root();
  if (root.io == nullptr) throw FileError(fmt::format("{}: result trees need ROOT, and {}", path, root.obstacle));
  return *root.io;
}

std::unique_ptr<RootTree> open_tree(const std::string& path, const std::vector<std::string>& names) {
  const LoadedRoot root = load_root();
  if (root.io != nullptr) return root.io->open_tree(path, names);
  try {
    UprootProcess::current();
  } catch (const FileError& error) {
    throw FileError(fmt::format("{}: ROOT files need uproot or ROOT. As to uproot, {}. As to ROOT, {}", path,
                                error.what(), root.obstacle));
  }
  return open_uproot_tree(path, names);
}

}  // namespace stripunpack
