// Turns a goal into a plan, by the package managers' dry runs.
#pragma once

#include <optional>

#include "repair/managers/managers.h"
#include "repair/managers/resolving.h"
#include "repair/plan.h"

namespace nvpe::repair {

class Planner {
 public:
  enum class Purpose {
    preview,  // no trial follows, so it checks that the index still has what is to be reinstalled
    imports,
    command,  // it may also move a CUDA build of torch, and build pure Python packages from source
  };

  Planner(Managers& managers, Purpose purpose)
      : managers_(managers), examined_(managers.tools.context.original.examined), purpose_(purpose) {}

  // Within the project's pins, unless the goal cannot be met so. Nothing if it cannot be met safely. Throws
  // Interrupted.
  std::optional<Plan> plan_for(const Goal& goal);
  // What the resolver would install, without planning it.
  std::optional<PackageChanges> look_up(Question question);
  void add_sizes(Plan& plan);
  // Why no plan was made. An objection says more than a resolver that finds no release for a guess.
  const Message& obstacle() const { return objection_.empty() ? managers_.tools.obstacle() : objection_; }

 private:
  std::optional<Plan> plan_with_bounds(Goal goal, const std::vector<std::string>& bounds);
  void describe_changes(Plan& plan) const;
  // Each takes out of the request what it has planned.
  bool add_torch_builds(PackageRequest& request, Plan& plan);
  bool add_wheels(PackageRequest& request, Plan& plan);
  bool add_reinstalls(const PackageRequest& request, Plan& plan);
  bool add_resolved(const PackageChanges& resolved, Source source, PackageRequest& request, Plan& plan);
  bool settles_for_prerelease(const PackageChange& change, const Wish& wish, WheelInstaller& installer) const;
  const Distribution* condas(const std::string& name) const;

  Managers& managers_;
  const ExaminedEnvironment& examined_;
  Purpose purpose_;
  Message objection_;
};

}  // namespace nvpe::repair
