#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace stripunpack {

/// One HTML file with its style, its scripts and its data, from which it draws itself when it is opened.
///
/// `page_template` comes from `stripunpack_page` in CMake. Each of its marks, such as `%TITLE%`, is replaced by a text,
/// compressed and in base64. That keeps the page small, and nothing in the text can be taken for markup.
std::string make_page(std::string_view page_template,
                      std::initializer_list<std::pair<std::string_view, std::string_view>> marks_and_texts);

}  // namespace stripunpack
