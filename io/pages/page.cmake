# Writes page_template.cpp: the folder's index.html, with the text of each style sheet and script in place of the link to it.

file(READ ${folder}/index.html page)

file(READ ${CMAKE_CURRENT_LIST_DIR}/shared/style.css text)
string(REPLACE [[<link rel="stylesheet" href="shared/style.css">]] "<style>\n${text}</style>" page "${page}")

string(REGEX MATCHALL [[<script src="[^"]+"></script>]] links "${page}")
foreach(link IN LISTS links)
  string(REGEX REPLACE [[.*"(.+)".*]] "\\1" name ${link})
  set(path ${folder}/${name})
  if(name STREQUAL "chart.min.js")
    set(path ${chart_js})
  elseif(name MATCHES "^shared/")
    set(path ${CMAKE_CURRENT_LIST_DIR}/${name})
  endif()
  file(READ ${path} text)
  string(REPLACE ${link} "<script>\n${text}</script>" page "${page}")
endforeach()

file(WRITE page_template.cpp "#include <string_view>
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
namespace stripunpack::${namespace} {
using namespace std::literals;
extern const std::string_view page_template = R\"page_template(${page})page_template\"sv;
}
")
