#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <string>
#include <tuple>

namespace stripunpack::hdf5 {

/// Has the file system allocate a growing file's blocks ahead, in large steps, which makes each write faster. Where
/// that fails, nothing is lost but the speed.
class ReservedSpace {
 public:
  explicit ReservedSpace(const std::string& path)
      : descriptor_(::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK)) {}
  /// Gives back what lies past the end of the file, which must be closed by now.
  ~ReservedSpace() {
    if (struct stat facts{}; reserved_ > step && ::fstat(descriptor_, &facts) == 0)
      std::ignore = ::ftruncate(descriptor_, facts.st_size);
    if (descriptor_ >= 0) ::close(descriptor_);
  }
  ReservedSpace(const ReservedSpace&) = delete;
  ReservedSpace& operator=(const ReservedSpace&) = delete;

  void before_writing(std::uint64_t bytes) {
    for (written_ += static_cast<off_t>(bytes); written_ > reserved_; reserved_ += step)
      ::fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, reserved_, step);
  }

 private:
  static constexpr off_t step = 32 << 20;

  int descriptor_;
  off_t written_ = 0;
  off_t reserved_ = step;  ///< a small file needs none
};

}  // namespace stripunpack::hdf5
