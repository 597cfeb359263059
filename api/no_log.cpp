// Takes the place of support/log.cpp in the library for hosts, which writes no log and so needs no library for one.

#include "support/log.hpp"

namespace stripunpack::log {

void info(std::string_view /*message*/) {}
void warn(std::string_view /*message*/) {}
void error(std::string_view /*message*/) {}
void plain(std::string_view /*lines*/) {}

}  // namespace stripunpack::log
