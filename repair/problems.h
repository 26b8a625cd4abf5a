// The one place where repair reads doctor's findings.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/doctor/doctor.h"
#include "repair/plan.h"

namespace nvpe::repair {

struct ProblemState {
  Severity severity = Severity::error;
  // These change when the problem does, as when an import gets further.
  std::string import_error{};
  std::vector<Goal> goals{};

  bool operator==(const ProblemState&) const = default;
};

// By a key that stays the same when the versions change.
using Problems = std::map<std::string, ProblemState>;

std::string import_key(const std::string& package);
// None for a note, or for what `doctor --fix` fixes.
Problems problems_in(const Finding& finding);

// Alternatives for one problem. The one that changes least is tried first.
using Alternatives = std::vector<Goal>;

// In the order in which to try them: errors before warnings, and for each, what doctor is sure of before its guesses.
std::vector<Alternatives> goals_for(const Findings& findings, bool has_gpu);

// After an older release was tried and did not help: a longer step back, until that is no use.
std::optional<Goal> older_than_tried(const Goal& tried, const Plan& plan);

OwnFixes own_fixes_for(const CheckContext& context);

}  // namespace nvpe::repair
