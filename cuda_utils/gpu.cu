#include <dlfcn.h>
#include <pthread.h>

#include <atomic>

#include "cuda_utils/check.hpp"
#include "cuda_utils/device_scope.hpp"
#include "cuda_utils/gpu.hpp"
#include "cuda_utils/launch.cuh"

namespace stripunpack::gpu {
namespace {

/// Loads only on a device that this build has code for.
__global__ void probe() {}

/// A kernel, and not cudaMemsetAsync, so that it can be part of a graph.
__global__ void zero_kernel(std::byte* to, std::size_t bytes) {
  for (std::size_t i = (blockIdx.x * blockDim.x) + threadIdx.x; i < bytes; i += gridDim.x * blockDim.x) to[i] = {};
}

std::atomic<bool> is_child_of_cuda_user = false;

void require_own_runtime() {
  if (!is_child_of_cuda_user) return;
  throw DeviceError(
      "no GPU is usable: CUDA does not work in a child of fork whose parent has used it. Take the cpu back end, or "
      "start the process with `spawn`");
}

/// A thread that has chosen no GPU seems to have the first. Only the driver can tell whether the process uses it.
bool has_context(int device) {
  using GetState = int (*)(int device, unsigned* flags, int* is_active);
  static const auto get_state = [] {
    void* driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver == nullptr ? nullptr : reinterpret_cast<GetState>(::dlsym(driver, "cuDevicePrimaryCtxGetState"));
  }();
  unsigned flags = 0;
  int is_active = 0;
  return get_state != nullptr && get_state(device, &flags, &is_active) == 0 && is_active != 0;
}

class DeviceMemory final : public Upstream {
 public:
  explicit DeviceMemory(int device) : device_(device) {}

  void* allocate(std::size_t bytes) override {
    select(device_);
    void* block = nullptr;
    check(cudaMalloc(&block, bytes), "allocating device memory");
    return block;
  }
  void deallocate(void* block) noexcept override {
    const DeviceScope scope(device_);
    check_later(cudaFree(block));
  }
  void fill(void* block, std::size_t bytes, std::uint8_t value, Timeline& timeline) override {
    check(cudaMemsetAsync(block, value, bytes, timeline.handle()), "poisoning device memory");
  }
  Place place() const override { return Place::device; }

 private:
  int device_;
};

}  // namespace

std::string open(int device) {
  require_own_runtime();
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  check_later(result);
  if (result == cudaErrorInsufficientDriver) {
    throw DeviceError("no GPU is usable: the NVIDIA driver is missing, or older than this build's CUDA runtime");
  }
  if (result != cudaSuccess) throw DeviceError(std::string("no GPU is usable: ") + cudaGetErrorString(result));
  [[maybe_unused]] static const int once = ::pthread_atfork(nullptr, nullptr, [] { is_child_of_cuda_user = true; });
  if (device >= count) {
    throw DeviceError("there is no GPU " + std::to_string(device) + "; this machine has " + std::to_string(count));
  }
  select(device);
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "asking about the device");
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, probe), "loading code for this GPU (see CMAKE_CUDA_ARCHITECTURES)");
  return properties.name;
}

void select(int device) {
  require_own_runtime();
  check(cudaSetDevice(device), "selecting the device");
}

std::optional<int> exchange_device(int device) noexcept {
  int former = device;
  check_later(cudaGetDevice(&former));
  check_later(cudaSetDevice(device));
  return former != device && has_context(former) ? std::optional(former) : std::nullopt;
}

void zero(void* address, std::size_t bytes, const Stream& stream) {
  constexpr unsigned threads = 256;
  launch(zero_kernel,
         {static_cast<unsigned>(std::min<std::size_t>(divide_up<std::size_t>(bytes, threads), 4096)), threads}, stream,
         static_cast<std::byte*>(address), bytes);
}

std::unique_ptr<Upstream> make_device_upstream(int device) { return std::make_unique<DeviceMemory>(device); }

}  // namespace stripunpack::gpu
