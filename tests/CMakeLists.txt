find_package(GTest REQUIRED)

# One program, because GoogleTest takes long to link and each CUDA process long to start. pytest finds the rest itself.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp helpers/*.cpp)
file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS *_test.cu)
add_executable(stripunpack_tests ${sources} $<$<BOOL:${with_cuda}>:${cuda_sources}>)
get_property(plugins GLOBAL PROPERTY stripunpack_plugins)
target_link_libraries(stripunpack_tests
  PRIVATE ${plugins} stripunpack_api stripunpack_pipeline stripunpack_fuzz_targets
    hwy::hwy GTest::gmock GTest::gtest_main)
target_compile_options(stripunpack_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)  # it halves the time to compile them
add_test(NAME stripunpack_tests COMMAND stripunpack_tests)

# Relative to the program, so that the checkout can move with its build.
file(RELATIVE_PATH corpus ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus)
set_source_files_properties(fuzz/corpus_test.cpp PROPERTIES COMPILE_DEFINITIONS STRIPUNPACK_CORPUS="${corpus}")

# Plugins from outside, which the program finds through STRIPUNPACK_PLUGIN_PATH.
function(test_plugin name source)
  add_library(stripunpack_${name} MODULE ${source})
  target_link_libraries(stripunpack_${name} PRIVATE stripunpack_core)
  set_target_properties(stripunpack_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/test-plugins)
endfunction()
test_plugin(tamper plugins/validate/tamper_plugin.cpp)
test_plugin(copy api/copy_plugin.cpp)
target_link_libraries(stripunpack_copy PRIVATE stripunpack_api)
if(with_cuda)
  test_plugin(trap app/trap_plugin.cu)
  add_library(other_gpu MODULE api/other_gpu.cpp)
  target_link_libraries(other_gpu PRIVATE CUDA::toolkit ${CMAKE_DL_LIBS})
endif()
