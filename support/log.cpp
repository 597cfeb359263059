#include "support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <cstdio>
#include <memory>

namespace stripunpack::log {
namespace {

/// Our own logger, so that a host program's default one is left alone.
spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("stripunpack", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    made.set_pattern("%n: %^%l%$: %v");
    return made;
  }();
  return instance;
}

}  // namespace

void info(std::string_view message) { logger().info(message); }
void warn(std::string_view message) { logger().warn(message); }
void error(std::string_view message) { logger().error(message); }
void plain(std::string_view lines) { std::fwrite(lines.data(), 1, lines.size(), stderr); }

}  // namespace stripunpack::log
