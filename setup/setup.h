// A whole setup: plan, ask, build, and prove the result.
#pragma once

#include "repair/command/command_judge.h"
#include "setup/planner.h"

namespace nvpe::setup {

class Dialogue {
 public:
  virtual ~Dialogue() = default;
  // Before anything is installed or built, and before any of the project's code runs.
  virtual bool may_build(const Planner& planner, const std::vector<Plan>& plans) = 0;
  // These turned up only when the plan's own source packages were read.
  virtual bool may_also_build(const std::vector<std::string>& packages) = 0;
  virtual void show_attempt(const Plan& plan) = 0;
  virtual void report(const Message& news) = 0;
};

// It patches the new environment's libraries, and checks and repairs it as `repair` does. Its programs go through
// `runner`.
class Checker {
 public:
  using MayRepair = std::function<bool(const repair::CommandRun& first)>;

  virtual ~Checker() = default;
  virtual void roll_back_interrupted_repair() = 0;
  virtual Diagnosis check_imports(Runner& runner, bool may_repair) = 0;
  virtual repair::Health run_command(Runner& runner, const MayRepair& may_repair) = 0;
  virtual Diagnosis check_files() = 0;
};

struct Result {
  Plan plan;
  bool was_built = false;
  bool is_finished = false;
  std::vector<std::string> packages{};  // as pins
  std::optional<repair::CommandRun> command{};
  Findings findings{};  // the problems that are left
  Verdict verdict{};
};

// Throws Failure, Interrupted and IoError, and then leaves the environment absent or marked as unfinished.
Result carry_out(const Context& context, Dialogue& dialogue, Checker& checker);

}  // namespace nvpe::setup
