// Joins a log's failures with the rules that hold at them, and finds the one that ended the program.
#pragma once

#include <optional>
#include <vector>

#include "diagnose/explain/handlers.h"
#include "diagnose/explain/phrase_scanner.h"

namespace nvpe {

struct Clue {
  Cause cause;
  const LogRule* rule = nullptr;  // none for a general handler's
  std::string environment{};
  bool is_hidden = false;  // the log also has the cause beneath it

  bool is_wrapper() const { return rule != nullptr && rule->wrapper; }
  bool explains() const { return !is_hidden && !is_wrapper() && cause.severity == Severity::error; }
};

// A failure, or a line outside any failure at which a rule holds.
struct Incident {
  LineNumber line = 0;
  const LoggedFailure* failure = nullptr;
  const LoggedRun* run = nullptr;
  bool is_warning = false;
  std::vector<Clue> clues{};

  bool is_explained() const;
  bool has_traceback() const { return failure != nullptr && !failure->frames.empty(); }
  bool is_exception() const { return failure != nullptr && failure->kind == LoggedFailure::Kind::exception; }
  // The log shows that the program worked on.
  bool was_worked_past() const { return line < run->progress_until || (failure != nullptr && failure->is_ignored); }
  bool was_survived() const { return was_worked_past() || (run->has_ended_well() && line < run->success_line); }
};

// In the order of the log, into which they point.
std::vector<Incident> incidents_of(const ParsedLog& log, const ScannedLog& scanned, const IsInstalled& is_installed);

// The way from the last failure that was not survived, down its chain and through its wrappers. The root is at the
// back. It is empty if the program worked.
std::vector<const Incident*> chain_to_root(const std::vector<Incident>& incidents);

}  // namespace nvpe
