# Writes page_template.cpp: page/index.html, with the text of each style sheet and script in place of the link to it.

set(folder ${CMAKE_CURRENT_LIST_DIR}/page)
file(READ ${folder}/index.html page)

file(READ ${folder}/style.css text)
string(REPLACE [[<link rel="stylesheet" href="style.css">]] "<style>\n${text}</style>" page "${page}")

string(REGEX MATCHALL [[<script src="[^"]+"></script>]] links "${page}")
foreach(link IN LISTS links)
  string(REGEX REPLACE [[.*"(.+)".*]] "${folder}/\\1" path ${link})
  if(path MATCHES "chart.min.js$")
    set(path ${chart_js})
  endif()
  file(READ ${path} text)
  string(REPLACE ${link} "<script>\n${text}</script>" page "${page}")
endforeach()

file(WRITE page_template.cpp "#include <string_view>
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
namespace stripunpack::monitor {
using namespace std::literals;
extern const std::string_view page_template = R\"page_template(${page})page_template\"sv;
}
")
