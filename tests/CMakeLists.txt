find_package(GTest REQUIRED)

# One program, because GoogleTest takes long to link and each CUDA process long to start. pytest finds the rest itself.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp helpers/*.cpp)
file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS *_test.cu)
add_executable(stripunpack_tests ${sources} $<$<BOOL:${with_cuda}>:${cuda_sources}>)
get_property(plugins GLOBAL PROPERTY stripunpack_plugins)
target_link_libraries(stripunpack_tests PRIVATE ${plugins} stripunpack_api hwy::hwy GTest::gmock GTest::gtest_main)
target_compile_options(stripunpack_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)  # it halves the time to compile them
add_test(NAME stripunpack_tests COMMAND stripunpack_tests)

# A plugin from outside, which the program finds through STRIPUNPACK_PLUGIN_PATH.
add_library(stripunpack_tamper MODULE plugins/validate/tamper_plugin.cpp)
target_link_libraries(stripunpack_tamper PRIVATE stripunpack_core)
set_target_properties(stripunpack_tamper PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/test-plugins)
