#pragma once

#include <string>
#include <string_view>

namespace stripunpack::monitor {

/// The report: one HTML file with its style, its scripts and the result, from which it draws itself when it is opened.
std::string make_page(std::string_view result_json, std::string_view title);

}  // namespace stripunpack::monitor
