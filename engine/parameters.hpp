#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/backend.hpp"
#include "engine/section.hpp"

namespace stripunpack {

/// One declared parameter. Checking, flags, `--help` and the manual's reference all come from it.
struct Parameter {
  enum class Kind : std::uint8_t { flag, integer, real, text, choice, list, table };

  std::string name;
  Kind kind;
  std::string fallback;  ///< the default, as text; empty if there is none
  std::string range;     ///< the valid values, as text; empty if all are
  std::string help;
  /// Stores a value. Throws `std::invalid_argument`, saying what is expected.
  std::function<void(const Setting&)> assign;
};

std::string_view name_of(Parameter::Kind kind);

/// Binds parameters to variables. What a variable holds when it is declared is its default.
class Parameters {
 public:
  using Table = std::vector<std::pair<std::string, std::string>>;

  Parameters() = default;
  /// Those that `owner` declares.
  template <class Owner>
  explicit Parameters(Owner* owner) {
    owner->declare(*this);
  }

  void flag(std::string name, bool& value, std::string help);
  /// A flag that has no default.
  void flag(std::string name, std::string help, std::function<void(bool)> store);
  void real(std::string name, float& value, float least, float most, std::string help);
  void text(std::string name, std::string& value, std::string help);
  void list(std::string name, std::vector<std::string>& values, std::string help);
  void table(std::string name, Table& entries, std::string help);

  template <std::integral T>
  void integer(std::string name, T& value, std::int64_t least, std::int64_t most, std::string help) {
    add_integer(std::move(name), std::to_string(value), least, most, std::move(help),
                [&value](std::int64_t given) { value = static_cast<T>(given); });
  }

  /// An integer that has no default.
  template <std::integral T>
  void integer(std::string name, std::optional<T>& value, std::int64_t least, std::int64_t most, std::string help) {
    add_integer(std::move(name), "", least, most, std::move(help),
                [&value](std::int64_t given) { value = static_cast<T>(given); });
  }

  /// One of `choices`. The variable is an enum or an index that follows their order.
  template <class T>
  void choice(std::string name, T& value, std::vector<std::string> choices, std::string help) {
    choice(std::move(name), static_cast<std::size_t>(value), std::move(choices), std::move(help),
           [&value](std::size_t index) { value = static_cast<T>(index); });
  }

  void choice(std::string name, std::size_t fallback, std::vector<std::string> choices, std::string help,
              std::function<void(std::size_t)> store);

  /// The key `backend`, whose value `auto` leaves the variable empty.
  void backend(std::optional<Backend>& value, std::string help = "another back end for this module than the job's");

  /// Stores the section's settings in the order of declaration, so a preset comes before what may override it.
  /// Throws a `ConfigError` for an unknown key or a wrong value.
  void apply(const Section& section) const;

  const std::vector<Parameter>& all() const { return all_; }

 private:
  void add_integer(std::string name, std::string fallback, std::int64_t least, std::int64_t most, std::string help,
                   std::function<void(std::int64_t)> store);

  std::vector<Parameter> all_;
};

}  // namespace stripunpack
