stripunpack_library(io_import
  SOURCES archive.cpp cabling_lines.cpp choice.cpp database.cpp findings.cpp import.cpp merge.cpp
    module_list.cpp payloads.cpp tables.cpp tags.cpp text_dump.cpp trees.cpp words.cpp
  USES io_conditions LIBRARIES stripunpack_io_root OpenSSL::Crypto SQLite::SQLite3)
