cmake_minimum_required(VERSION 3.25)
project(stripunpack VERSION 0.1.0 LANGUAGES CXX)

set(STRIPUNPACK_CUDA AUTO CACHE STRING "Build the cuda back end: ON, OFF, or AUTO for when nvcc is found")
set(STRIPUNPACK_ROOT AUTO CACHE STRING "Read and write ROOT files: ON, OFF, or AUTO for when ROOT is found")
option(STRIPUNPACK_TESTS "Build the tests" ON)
option(STRIPUNPACK_SANITIZE "Build host code with ASan and UBSan" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/plugin.cmake)

# One shared core library, so that a process has its pools and types once.
add_library(stripunpack_core SHARED)
set_target_properties(stripunpack_core PROPERTIES OUTPUT_NAME stripunpack)
target_include_directories(stripunpack_core PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(stripunpack_core PUBLIC STRIPUNPACK_WITH_CUDA=$<BOOL:${with_cuda}>)
target_link_libraries(stripunpack_core
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json yaml_cpp TBB::tbb ZLIB::ZLIB ${CMAKE_DL_LIBS})
if(with_cuda)
  target_link_libraries(stripunpack_core PUBLIC CUDA::cudart)
endif()

add_subdirectory(support)
add_subdirectory(cuda_utils)
add_subdirectory(dataformats)
add_subdirectory(pipeline)
add_subdirectory(plugins)
add_subdirectory(benchmarks)
add_subdirectory(app)
add_subdirectory(api)
add_subdirectory(python)
include(cmake/install.cmake)
if(STRIPUNPACK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
