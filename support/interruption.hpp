#pragma once

#include "support/errors.hpp"

namespace stripunpack {

/// The job was told to stop. Its status is 128 plus the number of the signal, as in a shell.
class Interrupted : public Error {
 public:
  using Error::Error;
};

/// From now on SIGINT and SIGTERM only make `throw_if_interrupted` throw, and a second one ends the process at once.
/// Only a program may call this.
void catch_signals();

void throw_if_interrupted();

}  // namespace stripunpack
