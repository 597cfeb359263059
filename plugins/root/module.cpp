#include "io/root/root_io.hpp"
#include "pipeline/plugin.hpp"
#include "plugins/results/result_writer.hpp"

namespace stripunpack {
namespace {

class RootWriter final : public ResultWriter {
 public:
  RootWriter() : ResultWriter(OutputFormat::root, 1) {}

 protected:
  std::unique_ptr<ResultFile> create(const PendingFile& output, unsigned compression) const override {
    return root_io(output.path()).create_results(output, compression);
  }
};

void describe(Plugin& plugin) {
  plugin.add<RootWriter>("root",
                         "Writes digis, clusters and status as a flat tree in the style of NanoAOD. Needs ROOT.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
