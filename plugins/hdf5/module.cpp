#include "engine/plugin.hpp"
#include "io/hdf5/hdf5_file.hpp"
#include "plugins/hdf5/result_module.hpp"

namespace stripunpack {
namespace {

struct Hdf5Module final : ResultModule {
  Hdf5Module() : ResultModule(OutputFormat::hdf5, create_hdf5_file, 0) {}
};

void describe(Plugin& plugin) {
  plugin.add<Hdf5Module>("hdf5",
                         "Writes digis, clusters, status and medians to an HDF5 file, as flat columns with offsets.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
