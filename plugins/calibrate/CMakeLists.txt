stripunpack_page(calibration)

stripunpack_plugin(calibrate
  SOURCES
    calibration.cpp calibrator.cpp module.cpp report.cpp cpu/add.cpp cpu/team.cpp reference/add.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp
  CUDA_SOURCES cuda/add.cu
  USES unpack io_conditions io_pages
  LIBRARIES hwy::hwy nlohmann_json::nlohmann_json)
