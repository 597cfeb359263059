# Each example is a project of its own, and the tests build it against an installed tree. Here they are only described,
# so that editors and clang-tidy know how to compile them.
add_executable(example_host EXCLUDE_FROM_ALL host/host.cpp host/main.cpp)
target_link_libraries(example_host PRIVATE stripunpack::stripunpack Threads::Threads)
add_library(example_plugin OBJECT EXCLUDE_FROM_ALL plugin/clusterizer.cpp plugin/module.cpp)
target_link_libraries(example_plugin PRIVATE stripunpack::stripunpack)
