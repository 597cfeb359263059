# Languages, flags and output folders. Sets `with_cuda`.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Clusters are exact only if every float operation is rounded by itself, so nothing is fused, here or in kernels.
set(host_flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-semantic-interposition)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_flags};-Wpedantic>")
if(STRIPUNPACK_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${STRIPUNPACK_SANITIZE};-fno-sanitize-recover=all;-O1>")
  add_link_options(-fsanitize=${STRIPUNPACK_SANITIZE})
  # With a sanitizer, GCC gives this warning wrongly for <regex>.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
endif()
if(STRIPUNPACK_FUZZ)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
endif()

set(with_cuda OFF)
if(STRIPUNPACK_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(with_cuda ON)
  else()
    unset(CMAKE_CUDA_COMPILER CACHE)  # look again next time
  endif()
elseif(STRIPUNPACK_CUDA)
  set(with_cuda ON)
endif()

if(NOT with_cuda)
  message(NOTICE "Building without CUDA: only the reference and cpu back ends")
  return()
endif()

# One architecture keeps daily builds short: that of this machine's first GPU, or else the H100's.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE gpus ERROR_QUIET)
  set(architecture 90)
  if(gpus MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "GPU architectures to build for")
endif()

# Before CMake tries the compiler, because an old one may not know the architecture.
find_program(nvcc NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc NO_CACHE)
execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12.4)
  message(FATAL_ERROR "${nvcc} is of CUDA ${CMAKE_MATCH_1}, and stripunpack needs 12.4 or later. "
    "Name a newer one with -DCMAKE_CUDA_COMPILER, take all tools from conda-forge (docs/install.md), "
    "or build for CPUs alone with -DSTRIPUNPACK_CUDA=OFF.")
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# CMake 3.25 does not know that nvcc has C++20.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
list(JOIN host_flags "," nvcc_host_flags)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;-lineinfo;-Xcompiler=${nvcc_host_flags}>")
