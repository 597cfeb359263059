#include "cuda_utils/texture.hpp"

#include <stdexcept>

#include "cuda_utils/check.hpp"
#include "cuda_utils/device_scope.hpp"

namespace stripunpack::detail {
namespace {

struct TextureObject {
  cudaTextureObject_t handle = 0;
  int device = 0;

  explicit TextureObject(const cudaResourceDesc& resource) {
    const cudaTextureDesc unfiltered{};
    check(cudaGetDevice(&device), "creating a texture");
    check(cudaCreateTextureObject(&handle, &resource, &unfiltered, nullptr), "creating a texture");
  }
  ~TextureObject() {
    const DeviceScope scope(device);
    check_later(cudaDestroyTextureObject(handle));
  }
  TextureObject(const TextureObject&) = delete;
  TextureObject& operator=(const TextureObject&) = delete;
};

}  // namespace

std::shared_ptr<const unsigned long long> make_texture(void* address, std::size_t elements, TextureElement element,
                                                       const Pitched* shape) {
  const cudaChannelFormatDesc format{8 * element.bytes, 0, 0, 0,
                                     element.is_float ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned};
  const auto bytes = static_cast<std::size_t>(element.bytes);
  cudaResourceDesc resource{};
  if (shape == nullptr) {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {address, format, elements * bytes};
  } else {
    if (shape->device_elements() > elements) throw std::length_error("a pitched texture is larger than its memory");
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {address, format, shape->width, shape->height, shape->device_pitch * bytes};
  }
  const auto object = std::make_shared<const TextureObject>(resource);
  return {object, &object->handle};
}

}  // namespace stripunpack::detail
