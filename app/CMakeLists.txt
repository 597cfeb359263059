add_executable(stripunpack
  bench.cpp calibrate.cpp chain_flags.cpp cluster_file.cpp command_line.cpp compare.cpp conditions.cpp
  conditions_lookup.cpp convert.cpp dump.cpp generate.cpp info.cpp inspect.cpp inspect_faults.cpp inspect_fed.cpp
  inspect_listing.cpp job_flags.cpp main.cpp merge.cpp plot.cpp repack.cpp report.cpp run.cpp validate.cpp)
stripunpack_owns_folder(stripunpack)
target_compile_definitions(stripunpack PRIVATE STRIPUNPACK_VERSION="${PROJECT_VERSION}")
target_link_libraries(stripunpack
  PRIVATE stripunpack_benchmarks stripunpack_generate stripunpack_io_import stripunpack_io_raw stripunpack_monitor
    stripunpack_io_hdf5 stripunpack_io_root CLI11::CLI11 nlohmann_json::nlohmann_json)

get_property(plugins GLOBAL PROPERTY stripunpack_plugins)
add_dependencies(stripunpack ${plugins})
