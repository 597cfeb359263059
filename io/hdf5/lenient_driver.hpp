#pragma once

#include <hdf5.h>
#if __has_include(<H5FDdevelop.h>)
#include <H5FDdevelop.h>
#endif

#include <cerrno>
#include <utility>

/// HDF5's default file driver, but for one thing: a write that fails is only noted. The library cannot close a file
/// whose writes fail, and then crashes at exit.
namespace stripunpack::lenient_driver {

inline thread_local int noted_error = 0;

/// The `errno` of this thread's first failed write since the last call, or 0.
inline int take_error() { return std::exchange(noted_error, 0); }

/// Makes the file access properties `access` use the driver.
inline herr_t use(hid_t access) {
  static const H5FD_class_t plain = [] {
    H5FD_t* any = H5FDopen("/dev/null", H5F_ACC_RDONLY, H5P_DEFAULT, HADDR_UNDEF);
    const H5FD_class_t found = *any->cls;
    H5FDclose(any);
    return found;
  }();
  static constexpr auto note = [](herr_t result) {
    if (result >= 0) return result;
    if (noted_error == 0) noted_error = errno == 0 ? EIO : errno;
    return H5Eclear2(H5E_DEFAULT);  // the library's messages would leak when the thread ends
  };
  static const hid_t driver = [] {
    H5FD_class_t lenient = plain;
    lenient.write = [](auto... arguments) { return note(plain.write(arguments...)); };
    lenient.truncate = [](auto... arguments) { return note(plain.truncate(arguments...)); };
    return H5FDregister(&lenient);
  }();
  take_error();
  return H5Pset_driver(access, driver, nullptr);
}

}  // namespace stripunpack::lenient_driver
