#pragma once

#include <string_view>

/// Messages for people, on standard error. Safe to call from any thread. What cannot be written is lost.
namespace stripunpack::log {

void info(std::string_view message);
void warn(std::string_view message);
void error(std::string_view message);
/// Whole lines, as they are.
void plain(std::string_view lines);

}  // namespace stripunpack::log
