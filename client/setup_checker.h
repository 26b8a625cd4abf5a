// Proves a new environment with repair's judges. Until it is finished, it is nvpe's own, so a repair needs no consent.
#pragma once

#include "client/examination.h"
#include "client/step_progress.h"
#include "repair/repair.h"
#include "setup/setup.h"

namespace nvpe {

struct SetupCheckOptions {
  ExaminationOptions examination;
  std::string project;
  std::vector<std::string> command;
  std::optional<std::chrono::seconds> run_limit;
};

class SetupChecker final : public setup::Checker, repair::Dialogue, repair::CommandDialogue {
 public:
  // `output` is only told what happens, but `questions` are still asked.
  SetupChecker(SetupCheckOptions options, StepProgress& progress, repair::Dialogue& output,
               repair::CommandDialogue& questions);

  void roll_back_interrupted_repair() override;
  Diagnosis check_imports(Runner& runner, bool may_repair) override;
  repair::Health run_command(Runner& runner, const MayRepair& may_repair) override;
  Diagnosis check_files() override { return Examination(options_.examination).diagnose(); }

 private:
  using Work = std::function<repair::Result(const repair::Context&, RepairFolder&)>;
  repair::Health patch_and(Runner& runner, const Work& work);

  void show_problems(const Findings& findings) override { output_.show_problems(findings); }
  void show_attempt(const repair::Plan& plan) override { output_.show_attempt(plan); }
  void report(const Message& news) override { output_.report(news); }
  bool may_try() override { return may_repair_; }
  bool may_try_in_place(const repair::Proposal& /*proposal*/, const Message& /*reason*/) override { return true; }
  bool may_apply(const repair::Proposal& /*proposal*/) override { return true; }

  void show_first_run(const repair::CommandRun& run) override;
  bool may_run_again(const std::vector<std::string>& changed) override { return questions_.may_run_again(changed); }
  bool may_install_by_name(const std::string& module) override { return questions_.may_install_by_name(module); }

  SetupCheckOptions options_;
  StepProgress& progress_;
  repair::Dialogue& output_;
  repair::CommandDialogue& questions_;
  std::unique_ptr<MutableDisk> disk_;
  MayRepair decide_;
  bool may_repair_ = false;
  std::vector<std::string> changed_files_;  // by the last set's runs, which the user has not been asked about
};

}  // namespace nvpe
