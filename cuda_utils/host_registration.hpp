#pragma once

#include <cstddef>
#include <span>

namespace stripunpack {

/// Pins memory that the caller owns, so that copies from and to it are asynchronous and run at the speed of the bus.
/// Those copies must have finished, and the memory must still be there, when the registration ends.
class HostRegistration {
 public:
  explicit HostRegistration(std::span<std::byte> memory);
  ~HostRegistration();
  HostRegistration(const HostRegistration&) = delete;
  HostRegistration& operator=(const HostRegistration&) = delete;

 private:
  std::span<std::byte> memory_;
};

}  // namespace stripunpack
