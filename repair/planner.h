// Turns a goal into a plan, by the package managers' dry runs.
#pragma once

#include <optional>

#include "repair/managers/managers.h"
#include "repair/managers/resolving.h"
#include "repair/plan.h"

namespace nvpe::repair {

class Planner {
 public:
  // Unless `checks_reinstalls`, it is left to the trial to find out whether the index still has a version.
  Planner(Managers& managers, bool checks_reinstalls)
      : managers_(managers),
        examined_(managers.tools.context.original.examined),
        checks_reinstalls_(checks_reinstalls) {}

  // Nothing if the goal cannot be met safely. Throws Interrupted.
  std::optional<Plan> plan_for(const Goal& goal);
  void add_sizes(Plan& plan);
  // Why no plan was made. An objection says more than a resolver that finds no release for a guess.
  const Message& obstacle() const { return objection_.empty() ? managers_.tools.obstacle() : objection_; }

 private:
  // Each takes out of the request what it has planned.
  bool add_torch_builds(PackageRequest& request, Plan& plan);
  bool add_wheels(PackageRequest& request, Plan& plan);
  bool add_reinstalls(const PackageRequest& request, Plan& plan);
  bool add_resolved(const PackageChanges& resolved, Source source, PackageRequest& request, Plan& plan);
  const Distribution* condas(const std::string& name) const;

  Managers& managers_;
  const ExaminedEnvironment& examined_;
  bool checks_reinstalls_;
  Message objection_;
};

}  // namespace nvpe::repair
