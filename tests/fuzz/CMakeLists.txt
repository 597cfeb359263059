# libFuzzer drives these functions in scripts/fuzz, and GoogleTest replays the corpus through them.
add_library(stripunpack_fuzz_targets STATIC conditions.cpp event_files.cpp fed.cpp input.cpp payload.cpp)
target_include_directories(stripunpack_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(stripunpack_fuzz_targets
  PUBLIC stripunpack_core
  PRIVATE stripunpack_approximate stripunpack_cluster stripunpack_generate stripunpack_io_import stripunpack_io_raw
    stripunpack_pack hwy::hwy ZLIB::ZLIB)

if(STRIPUNPACK_FUZZ)
  add_executable(stripunpack_fuzz main.cpp)
  target_link_libraries(stripunpack_fuzz PRIVATE stripunpack_fuzz_targets)
  target_link_options(stripunpack_fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(stripunpack_fuzz_targets PRIVATE -O0)
endif()
