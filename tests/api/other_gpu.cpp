// Preloaded, it stands in for a second GPU: every thread begins on one that the process does not use. It ends the
// process at a call that would take memory on that one.

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr int unused_gpu = 99;
thread_local int current_gpu = unused_gpu;

struct Checked {
  std::atomic<int> calls;
  ~Checked() { std::fprintf(stderr, "%d calls were checked\n", calls.load()); }
} checked;

template <class... Arguments>
cudaError_t pass_on(const char* name, Arguments... arguments) {
  if (current_gpu == unused_gpu) {
    std::fprintf(stderr, "%s has touched the other GPU\n", name);
    std::abort();
  }
  ++checked.calls;
  return reinterpret_cast<cudaError_t (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

cudaError_t cudaGetDevice(int* device) {
  *device = current_gpu;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  current_gpu = device;
  return pass_on(__func__, device);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaFree(void* block) { return pass_on(__func__, block); }
cudaError_t cudaFreeHost(void* block) { return pass_on(__func__, block); }
cudaError_t cudaHostUnregister(void* block) { return pass_on(__func__, block); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return pass_on(__func__, stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return pass_on(__func__, stream); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return pass_on(__func__, stream); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return pass_on(__func__, event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return pass_on(__func__, event); }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return pass_on(__func__, graph); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) { return pass_on(__func__, graph); }
cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) { return pass_on(__func__, graph, stream); }
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) { return pass_on(__func__, texture); }
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                             cudaStream_t stream) {
  return pass_on(__func__, kernel, grid, block, arguments, shared, stream);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
