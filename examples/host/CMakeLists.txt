cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES CXX)

find_package(stripunpack 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(host host.cpp main.cpp)
target_link_libraries(host PRIVATE stripunpack::stripunpack Threads::Threads)
