find_file(STRIPUNPACK_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, which goes into the report; Debian's libjs-chart.js")

stripunpack_page(monitor ${STRIPUNPACK_CHART_JS})

stripunpack_plugin(monitor
  SOURCES
    changes.cpp module.cpp module_health.cpp module_list.cpp monitor.cpp outputs.cpp read_out.cpp result.cpp
    result_file.cpp strip_health.cpp verdict.cpp cpu/count.cpp ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp
  CUDA_SOURCES cuda/count.cu
  USES unpack io_pages
  LIBRARIES nlohmann_json::nlohmann_json)
