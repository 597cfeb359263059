#include "api/conditions.hpp"
#include "io/conditions/read_conditions.hpp"

namespace stripunpack::api {

Conditions::Conditions(const Context& context, const std::string& path)
    : state_(State::load(read_conditions(path), context)) {}

}  // namespace stripunpack::api
