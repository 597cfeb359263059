#include "pipeline/plugin.hpp"
#include "plugins/hdf5/hdf5_file.hpp"
#include "plugins/results/result_writer.hpp"

namespace stripunpack {
namespace {

class Hdf5Writer final : public ResultWriter {
 public:
  Hdf5Writer() : ResultWriter(OutputFormat::hdf5, 0) {}

 protected:
  std::unique_ptr<ResultFile> create(const PendingFile& output, unsigned compression) const override {
    return create_hdf5_file(output, compression);
  }
};

void describe(Plugin& plugin) {
  plugin.add<Hdf5Writer>("hdf5", "Writes digis, clusters and status to an HDF5 file, as flat columns with offsets.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
