#pragma once

#include "support/errors.hpp"

namespace stripunpack {

/// The job was told to stop. Its status is 128 plus the number of the signal, as in a shell.
class Interrupted : public Error {
 public:
  using Error::Error;
};

/// From now on SIGINT, SIGTERM, SIGHUP and SIGXCPU only make `throw_if_interrupted` throw. A second SIGINT or SIGTERM
/// ends the process at once. The other two stay ignored if they are, as under nohup. Only a program may call this.
void catch_signals();

void throw_if_interrupted();

}  // namespace stripunpack
