// The questions of a repair, and what it prints.
#pragma once

#include <string>

#include "cli/commands.h"
#include "cli/output/answer.h"
#include "client/step_progress.h"
#include "repair/repair.h"

namespace nvpe::cli {

class RepairConsole final : public repair::Dialogue {
 public:
  RepairConsole(const RepairOptions& options, StepProgress& progress);

  void show_problems(const Findings& findings) override;
  bool may_try() override;
  void show_attempt(const repair::Plan& plan) override;
  void report(const Message& news) override;
  bool may_try_in_place(const repair::Proposal& proposal, const Message& reason) override;
  bool may_apply(const repair::Proposal& proposal) override;

  void show_preview(const repair::Proposal& proposal);
  // For a repair that had no command.
  void show_verdict(const repair::Result& result);
  // Unless it was the last thing reported.
  void show_obstacle(const repair::Result& result);
  void show_what_needs_an_admin(const Findings& findings);
  void show_backup(const repair::Result& result, const std::string& top);

  const RepairOptions& options() const { return options_; }
  // It first clears the line of progress.
  const Answer& answer();

 private:
  void show_plan(const repair::Proposal& proposal);

  const RepairOptions& options_;
  StepProgress& progress_;
  Answer answer_;
  Message last_report_;
};

}  // namespace nvpe::cli
