find_file(STRIPUNPACK_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, which goes into the report; Debian's libjs-chart.js")

file(GLOB page_files CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page_template.cpp
  COMMAND ${CMAKE_COMMAND} -D chart_js=${STRIPUNPACK_CHART_JS} -P ${CMAKE_CURRENT_SOURCE_DIR}/page.cmake
  DEPENDS page.cmake ${page_files} ${STRIPUNPACK_CHART_JS}
  VERBATIM)

stripunpack_plugin(monitor
  SOURCES
    changes.cpp module.cpp module_health.cpp module_list.cpp monitor.cpp outputs.cpp read_out.cpp result.cpp
    result_file.cpp strip_health.cpp verdict.cpp cpu/count.cpp ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp
  CUDA_SOURCES cuda/count.cu
  USES unpack
  LIBRARIES nlohmann_json::nlohmann_json yaml_cpp ZLIB::ZLIB)
