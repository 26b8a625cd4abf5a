// Chooses the Python, the date and the packages.
#pragma once

#include "setup/wishes.h"

namespace nvpe::setup {

struct Plan {
  BasePython python;
  std::string as_of{};  // empty for the newest releases
  Wishes wishes{};
  Resolution resolution{};
  std::string torch_backend{};  // if torch comes from PyTorch's own index
  Message torch_note{};
  std::optional<LockFile> lock{};  // its own tool then chooses the packages

  // The source packages, and the folders and addresses that are not wheels.
  std::vector<std::string> to_build() const;
};

class Planner {
 public:
  // It reads the project, and finds uv. Throws Failure.
  explicit Planner(const Context& context);

  // In the order in which to try them; there are two at most. Throws Failure if there is none.
  std::vector<Plan> plans();
  // The best Python for which the requirements resolve as they are written.
  std::optional<std::string> python_with_wheels();
  // Again, now that the resolver knows more. Nothing if that leaves no answer.
  std::optional<Plan> revised(const Plan& plan);

  const Project& project() const { return project_; }
  // Those that the project names and that are used.
  const std::vector<ProjectIndex>& indexes() const { return indexes_; }
  const Message& obstacle() const { return obstacle_; }
  Uv& uv() { return uv_; }
  Resolver& resolver() { return resolver_; }

 private:
  enum class Pins { hold, may_give_way };

  BasePythons candidates() const;
  std::optional<Plan> plan_within_pins();
  std::optional<Plan> plan_beyond_pins();
  std::optional<Plan> newest_plan(const Plan& dated);
  std::optional<Plan> plan_for(const BasePython& python, Wishes wishes, const std::string& day, Pins pins);
  void go_back_to(std::string day, Plan& plan);
  bool add_torch_build(Plan& plan);

  const Context& context_;
  ProjectImports imports_;
  Project project_;
  std::string day_;  // empty if the project has no date
  BasePythons on_machine_;
  Uv uv_;
  Resolver resolver_;
  std::vector<ProjectIndex> indexes_;
  Message obstacle_;
};

}  // namespace nvpe::setup
