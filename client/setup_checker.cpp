#include "client/setup_checker.h"

#include "client/importer.h"
#include "client/repair_machine.h"
#include "client/typed_command.h"
#include "core/base/failure.h"
#include "platform/entries.h"
#include "repair/import_judge.h"
#include "repair/transaction/undo.h"

namespace nvpe {

SetupChecker::SetupChecker(SetupCheckOptions options, StepProgress& progress, repair::Dialogue& output,
                           repair::CommandDialogue& questions)
    : options_(std::move(options)),
      progress_(progress),
      output_(output),
      questions_(questions),
      disk_(platform::open_mutable_disk()) {}

void SetupChecker::roll_back_interrupted_repair() {
  const std::string& top = options_.examination.environment;
  if (last_repair_in(*disk_, top) != LastRepair::interrupted) return;
  RepairFolder folder(*disk_, top);
  undo_last_repair(folder, [](std::size_t, std::size_t) {});
}

Diagnosis SetupChecker::check_imports(Runner& runner, bool may_repair) {
  may_repair_ = may_repair;
  const auto work = [&](const repair::Context& context, RepairFolder& folder) {
    repair::ImportJudge judge(context);
    return repair::carry_out(context, folder, judge, *this);
  };
  return patch_and(runner, work).diagnosis();
}

repair::Health SetupChecker::run_command(Runner& runner, const MayRepair& may_repair) {
  if (!changed_files_.empty() && !may_run_again(std::exchange(changed_files_, {})))
    throw Failure(Exit::needs_attention, tr("the command was not run again"));
  decide_ = may_repair;
  return patch_and(runner, [&](const repair::Context& context, RepairFolder& folder) {
    const Program program = program_of_command(options_.command, context.original, context.python);
    repair::CommandJudge judge(context, {program, options_.run_limit, Clock::now}, *this);
    repair::Result result = repair::carry_out(context, folder, judge, *this);
    changed_files_ = judge.changed_files();
    return result;
  });
}

void SetupChecker::show_first_run(const repair::CommandRun& run) {
  questions_.show_first_run(run);
  may_repair_ = decide_(run);
}

repair::Health SetupChecker::patch_and(Runner& runner, const Work& work) {
  progress_.show(tr("Checking the new environment..."));
  Examination examination(options_.examination);
  examination.patch_libraries();
  require_right_to_run(examination.context());
  RepairFolder folder(*disk_, options_.examination.environment);
  const RepairMachine machine(examination, *disk_, progress_, options_.project, &runner);
  repair::Result result = work(machine.context(), folder);
  // There is nothing to go back to. An edited file would have been kept elsewhere.
  if (result.backup) try_to_delete_tree(*disk_, result.backup->backup);
  return std::move(result.after);
}

}  // namespace nvpe
