#include "io/root/root_io.hpp"
#include "plugins/hdf5/result_module.hpp"

namespace stripunpack {
namespace {

std::unique_ptr<ResultFile> create_root_file(const PendingFile& output, WriteSettings settings) {
  return root_io(output.path()).create_results(output, settings);
}

void describe(Plugin& plugin) {
  add_result_module(plugin, "root",
                    "Writes digis, clusters, status and medians as a flat tree in the style of NanoAOD. Needs ROOT.",
                    OutputFormat::root, create_root_file, 1);
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
