#pragma once

#include <string_view>

/// Messages for people, on standard error. Safe to call from any thread.
namespace stripunpack::log {

void info(std::string_view message);
void warn(std::string_view message);
void error(std::string_view message);

}  // namespace stripunpack::log
