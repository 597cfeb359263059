# Every library comes from the system; scripts/setup installs them.

enable_language(C)  # FindHDF5 compiles a C program
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(hwy REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(HDF5 REQUIRED COMPONENTS C CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Through pkg-config, because the CMake target has another name in each release, and may be the static library, which
# is not position-independent.
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
add_library(yaml_cpp ALIAS PkgConfig::yaml)
