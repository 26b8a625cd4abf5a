// Decides whether an environment works. The search knows nothing else about the problems.
#pragma once

#include <string>

#include "core/base/runner.h"
#include "repair/health.h"

namespace nvpe::repair {

// The user's environment, or a trial of it.
struct Subject {
  enum class Kind {
    original,
    trial,    // the original is still there to compare with
    changed,  // the user's environment, within a transaction or after one
  };

  Kind kind;
  CheckContext context;        // a trial's files appear under the paths that they would have in the environment
  Program python;              // any Python of the environment that gets these variables has the trial's packages
  std::string trial_folder{};  // where a trial's files really lie, as its tracebacks show
};

class Judge {
 public:
  virtual ~Judge() = default;

  // The first call is for the original. Throws Interrupted.
  virtual Health assess(const Subject& subject) = 0;
  // Before the first attempt that has no trial, since the original cannot be asked during one.
  virtual void prepare_for_changes() = 0;
};

}  // namespace nvpe::repair
