#include "io/root/loaded/messages.hpp"

#include <TError.h>

#include <utility>

#include "support/errors.hpp"

namespace stripunpack {
namespace {

thread_local std::string* kept_error = nullptr;
ErrorHandlerFunc_t earlier_handler = nullptr;

void handle(int level, Bool_t aborts, const char* location, const char* message) {
  if (kept_error == nullptr || aborts) {
    earlier_handler(level, aborts, location, message);
  } else if (level >= kError && kept_error->empty()) {
    *kept_error = message;
  }
}

}  // namespace

void RootMessages::install() { earlier_handler = SetErrorHandler(handle); }

RootMessages::RootMessages() : outer_(std::exchange(kept_error, &error_)) {}
RootMessages::~RootMessages() { kept_error = outer_; }

void RootMessages::fail(std::string_view place, std::string_view problem) const {
  throw FileError(std::string(place).append(": ").append(problem) + (has_error() ? " (ROOT: " + error_ + ")" : ""));
}

}  // namespace stripunpack
