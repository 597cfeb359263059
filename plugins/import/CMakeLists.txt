# No plugin itself: the readers of CMSSW's dumps, for `stripunpack conditions import`.
add_library(stripunpack_import STATIC
  cabling_lines.cpp findings.cpp import.cpp merge.cpp tables.cpp text_dump.cpp trees.cpp words.cpp)
target_link_libraries(stripunpack_import PUBLIC stripunpack_conditions PRIVATE stripunpack_io_root)
