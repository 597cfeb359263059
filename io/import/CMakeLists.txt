stripunpack_library(io_import
  SOURCES cabling_lines.cpp findings.cpp import.cpp merge.cpp tables.cpp text_dump.cpp trees.cpp words.cpp
  USES io_conditions LIBRARIES stripunpack_io_root)
