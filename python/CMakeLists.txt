# The extension module. It is built for a wheel, and in a checkout whose .venv has nanobind, where the tests use it.
if(NOT SKBUILD)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python CACHE FILEPATH "The Python to build the package for")
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT nanobind_ROOT OR STRIPUNPACK_SANITIZE)
    return()
  endif()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(stripunpack_python NB_STATIC NB_SUPPRESS_WARNINGS
  binding/arrays.cpp binding/batch_tables.cpp
  binding/components.cpp binding/conditions.cpp binding/measures.cpp binding/module.cpp binding/running.cpp)
set_target_properties(stripunpack_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
target_link_libraries(stripunpack_python PRIVATE stripunpack_api stripunpack_io_conditions stripunpack_io_root stripunpack_pipeline)
stripunpack_owns_folder(stripunpack_python)
target_compile_options(nanobind-static PRIVATE -w)  # its sources are not held to our warnings
