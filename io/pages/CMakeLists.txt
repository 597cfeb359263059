stripunpack_library(io_pages SOURCES page.cpp LIBRARIES yaml_cpp ZLIB::ZLIB)

# stripunpack_page(NAMESPACE [CHART_JS])
#
# Joins page/ of the current folder and what it takes from shared/ into page_template.cpp, for the plugin's sources.
function(stripunpack_page namespace)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB files CONFIGURE_DEPENDS page/* ${here}/shared/*)
  add_custom_command(OUTPUT page_template.cpp
    COMMAND ${CMAKE_COMMAND} -D folder=${CMAKE_CURRENT_SOURCE_DIR}/page -D namespace=${namespace} -D chart_js=${ARGN}
      -P ${here}/page.cmake
    DEPENDS ${here}/page.cmake ${files} ${ARGN}
    VERBATIM)
endfunction()
