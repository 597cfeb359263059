#include "cuda_utils/host_registration.hpp"

#include "cuda_utils/check.hpp"

namespace stripunpack {

HostRegistration::HostRegistration(std::span<std::byte> memory) : memory_(memory) {
  if (memory_.empty()) return;
  check(cudaHostRegister(memory_.data(), memory_.size(), cudaHostRegisterDefault), "pinning host memory");
}

HostRegistration::~HostRegistration() {
  if (!memory_.empty()) check_later(cudaHostUnregister(memory_.data()));
}

}  // namespace stripunpack
