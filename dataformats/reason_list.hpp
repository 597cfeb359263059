#pragma once

#include <string_view>

#include "dataformats/reason.hpp"

// Result files and Python give users a list of names, in which they look up the number of a reason. Two reasons print
// as `bad_channel_length`, and a look-up must find both.

namespace stripunpack {

/// The reason whose number is stored for `reason`.
constexpr Reason stored_reason(Reason reason) {
  return reason == Reason::bad_raw_channel_length ? Reason::bad_channel_length : reason;
}

/// Unlike `name_of`, it gives no name twice.
inline std::string_view listed_name(Reason reason) {
  return reason == Reason::bad_raw_channel_length ? "bad_raw_channel_length" : name_of(reason);
}

}  // namespace stripunpack
