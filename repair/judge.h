// Decides whether an environment works, and what to try if it does not.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/base/runner.h"
#include "repair/health.h"
#include "repair/managers/wheel_installer.h"
#include "repair/plan.h"

namespace nvpe::repair {

// The user's environment, or a trial of it.
struct Subject {
  enum class Kind {
    original,
    trial,    // the original is still there to compare with
    changed,  // the user's environment, within a transaction or after one
  };

  Kind kind;
  CheckContext context;  // a trial's files appear under the paths that they would have in the environment
  Program python;        // any Python of the environment that gets these variables has the trial's packages
  Workspace& workspace;
  std::string trial_folder{};  // where a trial's files really lie, as its tracebacks show
};

struct Attempt {
  Plan plan;
  Health health;
};

struct SearchSteps {
  // Nothing if no package manager can meet the goal.
  std::function<std::optional<Plan>(const Goal&)> plan_for;
  // What the judge makes of the environment with that plan. Nothing if it could not be tried, or was refused.
  std::function<std::optional<Health>(const Plan&)> try_plan;
  std::function<bool()> must_stop;
  std::function<void(const Message&)> report;
  // What the resolver would install. Nothing if it finds no answer.
  std::function<std::optional<PackageChanges>(const Question&)> look_up{};
};

class Judge {
 public:
  virtual ~Judge() = default;

  // The first call is for the original. Throws Interrupted.
  virtual Health assess(const Subject& subject) = 0;
  // Before the first attempt that has no trial, since the original cannot be asked during one.
  virtual void prepare_for_changes() = 0;
  // Whether a change of packages or settings might help.
  virtual bool has_goals(const Health& health) const = 0;
  // Nothing if no plan made the environment better.
  virtual std::optional<Attempt> search(const SearchSteps& steps, const Health& start) = 0;
  virtual bool runs_a_command() const { return false; }
};

}  // namespace nvpe::repair
