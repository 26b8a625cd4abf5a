// Causes that follow from an exception's kind and frames, whichever packages it is about.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "diagnose/explain/cause.h"
#include "diagnose/explain/log_parser.h"

namespace nvpe {

// Whether the environment at hand has this top-level module in its site-packages.
using IsInstalled = std::function<bool(std::string_view module)>;

// A TypeError about arguments that a function does not take. The views point into the failure.
struct RejectedCall {
  std::string_view callee;   // a constructor goes by its class; empty where Python does not name the class
  std::string_view keyword;  // empty for too many positional arguments
};

// Nothing if Python suggests a keyword that is spelled almost the same.
std::optional<RejectedCall> rejected_call_in(const LoggedFailure& failure);

std::optional<Cause> general_cause(const LoggedFailure& failure, const ParsedLog& log, const IsInstalled& is_installed);

}  // namespace nvpe
