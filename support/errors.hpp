#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace stripunpack {

/// How the `stripunpack` command ends.
enum class ExitStatus : std::uint8_t { done = 0, difference = 1, usage = 2, file = 3, device = 4 };

/// The base of our exceptions. Damaged detector data are never one: they are a result, given in `Status`.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message) : std::runtime_error(message), status_(status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

/// Wrong usage or configuration.
class ConfigError : public Error {
 public:
  explicit ConfigError(const std::string& message) : Error(ExitStatus::usage, message) {}
};

/// A file could not be read or written, or is damaged.
class FileError : public Error {
 public:
  explicit FileError(const std::string& message) : Error(ExitStatus::file, message) {}
};

/// The device is missing or has failed.
class DeviceError : public Error {
 public:
  explicit DeviceError(const std::string& message) : Error(ExitStatus::device, message) {}
};

/// A pool has reached its limit, or the memory under it is used up.
class OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace stripunpack
