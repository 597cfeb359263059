#include "io/hdf5/hdf5_file.hpp"
#include "plugins/hdf5/result_module.hpp"

namespace stripunpack {
namespace {

void describe(Plugin& plugin) {
  add_result_module(plugin, "hdf5",
                    "Writes digis, clusters, status and medians to an HDF5 file, as flat columns with offsets.",
                    OutputFormat::hdf5, create_hdf5_file, 0);
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
