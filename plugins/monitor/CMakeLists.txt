option(STRIPUNPACK_REQUIRE_CHARTS "Fail without Chart.js, and do not leave the report's charts out" OFF)
if(DEFINED ENV{STRIPUNPACK_CHART_JS})
  set(STRIPUNPACK_CHART_JS $ENV{STRIPUNPACK_CHART_JS} CACHE FILEPATH "" FORCE)
endif()
find_file(STRIPUNPACK_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js
  DOC "Chart.js 3, which goes into the report; Debian's libjs-chart.js")
set(chart_js ${STRIPUNPACK_CHART_JS})
if(NOT chart_js)
  set(remedy "Install libjs-chart.js, or set STRIPUNPACK_CHART_JS to a chart.min.js of version 3")
  if(STRIPUNPACK_REQUIRE_CHARTS)
    message(FATAL_ERROR "Chart.js is not found. ${remedy}")
  endif()
  message(NOTICE "Building without Chart.js: the report's charts are left out. ${remedy}")
  set(chart_js ${CMAKE_CURRENT_SOURCE_DIR}/no_charts.js)
endif()

stripunpack_page(monitor ${chart_js})

stripunpack_plugin(monitor
  SOURCES
    changes.cpp module.cpp module_health.cpp module_list.cpp monitor.cpp outputs.cpp read_out.cpp result.cpp
    result_file.cpp strip_health.cpp verdict.cpp cpu/count.cpp ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp
  CUDA_SOURCES cuda/count.cu
  USES unpack io_pages
  LIBRARIES nlohmann_json::nlohmann_json)
