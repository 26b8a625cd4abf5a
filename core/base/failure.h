#pragma once

#include <stdexcept>
#include <string>

#include "core/base/message.h"

namespace nvpe {

// nvpectl's exit codes. `run` returns that of its command, which can be any number.
enum class Exit { ok = 0, needs_attention = 1, bad_usage = 2, unreachable = 3, denied = 4 };

// A command cannot go on.
class Failure : public std::runtime_error {
 public:
  Failure(Exit exit, const Message& message) : std::runtime_error(message.text()), exit_(exit) {}
  // For an error whose text is already in the user's language.
  Failure(Exit exit, const std::exception& cause) : std::runtime_error(cause.what()), exit_(exit) {}
  Exit exit() const { return exit_; }

 private:
  Exit exit_;
};

// Ctrl+C ended a program that nvpe had started.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error(tr("stopped by Ctrl+C").text()) {}
};

}  // namespace nvpe
