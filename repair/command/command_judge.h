// Judges by the user's own command. Imports only guard against harm.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "repair/command/project_changes.h"
#include "repair/command/user_command.h"
#include "repair/module_guard.h"

namespace nvpe::repair {

// A command can pass in spite of it, on the CPU.
bool keeps_from_the_gpu(const Finding& finding);

class CommandDialogue {
 public:
  virtual ~CommandDialogue() = default;
  virtual void show_first_run(const CommandRun& run) = 0;
  // After a run has changed or deleted files that the project already had.
  virtual bool may_run_again(const std::vector<std::string>& changed) = 0;
  // Anybody can publish a package under a module's name, so only a person may say yes.
  virtual bool may_install_by_name(const std::string& module) = 0;
};

// The user must have agreed to the runs. Any call may throw Failure if they take that back.
class CommandJudge final : public Judge {
 public:
  static constexpr int kMostRuns = 12;

  CommandJudge(const Context& context, UserCommand command, CommandDialogue& dialogue);

  Health assess(const Subject& subject) override;
  void prepare_for_changes() override;
  bool has_goals(const Health& health) const override;
  std::optional<Attempt> search(const SearchSteps& steps, const Health& start) override;
  bool runs_a_command() const override { return true; }

  int attempts() const { return attempts_; }
  // Files that the runs have changed since the user was last asked.
  const std::vector<std::string>& changed_files() const { return changed_files_; }

 private:
  CommandRun run(const Subject& subject, const std::map<std::string, std::string>& more_variables = {});
  CommandRun run_and_read(const Subject& subject, const Findings& found,
                          const std::map<std::string, std::string>& more_variables = {});
  Health assess_original(const Subject& subject, const Findings& found);
  void require_own_python(const CommandRun& run) const;
  // The original's second run, if the failure did not come again.
  std::optional<Health> confirm();
  std::set<std::string> harm_in(const Subject& subject, const Findings& found);

  const Context& context_;
  UserCommand command_;
  CommandDialogue& dialogue_;
  ProjectChanges changes_;
  std::vector<std::string> changed_files_;
  std::optional<Subject> original_;
  std::optional<ModuleGuard> guard_;
  Findings first_found_;
  CommandRun first_run_;
  CommandRun furthest_failure_;
  std::optional<CommandRun> known_run_;  // of the next subject, which then only needs the guard
  std::chrono::seconds limit_;
  bool is_confirmed_ = false;
  bool changes_in_place_ = false;
  int runs_ = 0;
  int attempts_ = 0;
};

}  // namespace nvpe::repair
