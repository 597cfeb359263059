#include <TROOT.h>
#include <TSystem.h>

#include "io/root/loaded/messages.hpp"
#include "io/root/loaded/trees.hpp"

namespace stripunpack {
namespace {

/// ROOT's interpreter starts by running the compiler that ROOT was built with. In a conda environment that is not
/// activated it would not find it, and complain at length.
void start_interpreter() {
  const char* given = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
  const std::string path = given == nullptr ? "/usr/bin:/bin" : given;
  ::setenv("PATH", (path + ':' + ROOT_BIN_FOLDER).c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  gROOT->GetInterpreter();
  ::setenv("PATH", path.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace
}  // namespace stripunpack

extern "C" const stripunpack::RootIo* stripunpack_root_io() {
  using namespace stripunpack;
  static const RootIo io = [] {
    start_interpreter();
    ROOT::EnableThreadSafety();
    gSystem->ResetSignals();
    RootMessages::install();
    return RootIo{open_root_tree, create_root_results, open_root_results};
  }();
  return &io;
}
