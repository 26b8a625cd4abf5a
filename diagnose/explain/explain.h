// Finds what ended a program, and why, from its log.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/verdict.h"
#include "diagnose/explain/cause.h"
#include "diagnose/explain/ending.h"
#include "diagnose/explain/frame.h"
#include "diagnose/explain/log_text.h"

namespace nvpe {

struct EndingError {
  std::string type;  // empty for one that is no exception
  std::string message;
  std::string raised_by;  // a package, or the name of a file of the program's own; empty if the log does not tell
  bool is_programs_own = false;
  bool is_rejected_call = false;  // the traceback stops at the caller, so the function may be a package's
  std::string text{};             // the message, with the lines that go on from it
  Frames frames{};                // from the program's start, through each exception that wraps this one

  std::string title() const { return type.empty() || message.empty() ? type + message : type + ": " + message; }
};

struct Explanation {
  std::optional<EndingError> error;  // the root of what ended the program
  std::vector<Cause> findings;       // its cause first, and what the program survived last
  bool is_error_explained = false;
  std::string environment;
  bool is_empty = false;  // the log has no text

  Verdict verdict() const;
  // Whether the line that a cause quotes is that of `error`, so that showing both would repeat it.
  bool is_quote_of_error(const Cause& cause) const;
};

// Whether there is such a top-level module in site-packages, given the environment that the log names, if any.
using HasPackage = std::function<bool(const std::string& environment, std::string_view module)>;

// In one pass and in constant memory. Throws UnreadableLog.
Explanation explain_log(const ReadLog& read, const HasPackage& has_package = {});

// For a program that nvpe started and that failed.
Explanation explain_output(std::string_view output, const Ending& ending, const HasPackage& has_package = {});

}  // namespace nvpe
