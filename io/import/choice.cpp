#include "io/import/choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <limits>

#include "io/import/payloads.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace stripunpack::dumps {

void Choice::set_time(const std::string& text) {
  const auto refusal = [&](const char* cause) {
    return ConfigError(fmt::format("--time: '{}' {}; write it like 2024-06-01T12:00:00Z", text, cause));
  };
  std::string upper = text;
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  std::ranges::replace(upper, 'T', ' ');
  std::tm parts{};
  const char* rest = ::strptime(upper.c_str(), "%Y-%m-%d %H:%M", &parts);
  if (rest != nullptr && *rest == ':') rest = ::strptime(rest, ":%S", &parts);
  if (rest == nullptr) throw refusal("is not a time");
  std::uint64_t microseconds = 0;
  if (*rest == '.' || *rest == ',') {
    ++rest;
    for (std::uint64_t unit = 100'000; *rest >= '0' && *rest <= '9'; unit /= 10) microseconds += unit * (*rest++ - '0');
  }
  if (*rest == '\0') throw refusal("has no time zone, such as Z for UTC or +02:00");
  rest = ::strptime(rest, "%z", &parts);
  if (rest == nullptr || *rest != '\0') throw refusal("is not a time");

  const std::tm given = parts;
  const std::int64_t seconds = ::timegm(&parts) - given.tm_gmtoff;
  if (parts.tm_mday != given.tm_mday) throw refusal("is not in the calendar");
  if (seconds < 0 || seconds > std::numeric_limits<std::uint32_t>::max()) throw refusal("is outside 1970 to 2106");
  time = static_cast<std::uint64_t>(seconds) << 32U | microseconds;
}

void Choice::set_tag(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos) throw ConfigError(fmt::format("--tag: '{}' is not RECORD=TAG", text));
  const std::string record = text.substr(0, sign);
  std::vector<std::string> names(records.size());
  std::ranges::transform(records, names.begin(), &Record::name);
  const auto name = std::ranges::find(names, lower_case(record), lower_case);
  if (name == names.end())
    throw ConfigError(fmt::format("--tag: unknown record '{}'; {}", record, suggest(record, names)));
  if (!tags.emplace(*name, text.substr(sign + 1)).second) throw ConfigError("--tag: " + *name + " is given twice");
}

}  // namespace stripunpack::dumps
