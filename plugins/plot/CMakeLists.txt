stripunpack_page(plot)

stripunpack_plugin(plot
  SOURCES module.cpp ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp
  USES cluster io_pages
  LIBRARIES nlohmann_json::nlohmann_json)
