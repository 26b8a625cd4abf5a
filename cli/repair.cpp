// `nvpectl repair`
#include "repair/repair.h"

#include "cli/commands.h"
#include "cli/output/output.h"
#include "cli/repair/command_console.h"
#include "cli/repair/plan_output.h"
#include "cli/repair/undo.h"
#include "client/repair_history.h"
#include "client/repair_machine.h"
#include "client/setup_machine.h"
#include "client/typed_command.h"
#include "core/base/json.h"
#include "core/base/shell.h"
#include "core/base/verdict.h"
#include "diagnose/diagnosis_json.h"
#include "platform/entries.h"
#include "repair/import_judge.h"

namespace nvpe::cli {
namespace {

Json result_json(const repair::Result& result, const std::string& top) {
  return {{"environment", top},
          {"plan", plan_json(result.proposal)},
          {"cured", findings_json(result.after.fixed_since(result.before))},
          {"findings", findings_json(result.after.diagnosis().findings)},
          {"kept", result.backup ? Json{{"path", result.backup->backup}, {"bytes", result.backup->bytes}} : Json()},
          {"kept_files", kept_files_json(result.kept)},
          {"obstacle", or_null(result.obstacle.english())}};
}

void record(const RepairOptions& options, const repair::Result& result, const std::string& top) {
  std::vector<std::string> packages;
  for (const repair::PackageChange& change : result.proposal.plan.changes) packages.push_back(change.name);
  record_repair(options.data_dir, EditAction::repaired, top, packages);
}

void point_to_setup(const repair::Result& result, const repair::Context& context, RepairConsole& console) {
  if (!result.after.has_problem() || result.obstacle.empty() || context.project.requirements.empty()) return;
  console.answer();
  if (const auto advice = advice_for_another_python(context.project.folder, context.original.examined.python.version))
    console.answer().say_under(tr("Next"), {*advice});
}

Exit repair_for_command(const RepairOptions& options, const std::vector<std::string>& words,
                        const repair::Context& context, RepairFolder& folder, RepairConsole& console) {
  repair::UserCommand command{program_of_command(words, context.original, context.python), {}, Clock::now};
  if (!options.command_folder.empty()) command.program.folder = options.command_folder;
  if (options.run_limit_seconds) command.limit = std::chrono::seconds(*options.run_limit_seconds);
  CommandConsole command_console(console);
  if (!command_console.may_run(command.program))
    throw Failure(Exit::needs_attention, tr("the command was not run, and nothing was changed"));
  repair::CommandJudge judge(context, std::move(command), command_console);
  const repair::Result result = repair::carry_out(context, folder, judge, console);
  if (result.backup) record(options, result, context.environment());
  command_console.show_changed_files(judge.changed_files());
  if (options.json) {
    Json reply = result_json(result, context.environment());
    reply["command"] = command_json(result);
    reply["attempts"] = judge.attempts();
    print_json(reply);
  } else if (result.ending == repair::Result::Ending::declined) {
    console.report(tr("Nothing was changed."));
  } else {
    command_console.show_verdict(result, judge);
    console.show_backup(result, context.environment());
    if (result.after.command()->leads.fault == repair::Leads::Fault::environment)
      point_to_setup(result, context, console);
  }
  return exit_code_for(result.after.verdict());
}

// With no `folder`, it only shows a plan.
Exit repair_for_imports(const RepairOptions& options, const repair::Context& context, RepairFolder* folder,
                        RepairConsole& console) {
  const std::string& top = context.environment();
  repair::ImportJudge judge(context);
  const repair::Result result = folder != nullptr ? repair::carry_out(context, *folder, judge, console)
                                                  : repair::preview(context, judge, console);
  if (result.backup) record(options, result, top);
  Verdict verdict = result.after.verdict();
  if (context.original.examined.manager.has_lock_file() && (result.before.has_problem() || !options.command.empty()))
    console.report(
        tr("This environment belongs to a project with a lock file, which would undo a repair. Change the "
           "project instead, as below."));
  const bool is_preview = folder == nullptr && !result.proposal.is_empty();
  if (is_preview) console.show_preview(result.proposal);
  console.answer();
  if (options.json) {
    print_json(result_json(result, top));
  } else if (result.ending == repair::Result::Ending::declined) {
    console.report(tr("Nothing was changed."));
  } else if (!is_preview && (options.command.empty() || !verdict.is_healthy())) {
    console.show_verdict(result);
    console.show_backup(result, top);
    if (folder != nullptr) point_to_setup(result, context, console);
  }
  if (!options.command.empty()) {
    verdict.unchecked.push_back(context.original.examined.manager.has_lock_file()
                                    ? tr("The command was not run, because the project has a lock file.")
                                    : tr("The command was not run. To run it, add --yes and leave out --dry-run."));
    console.report(verdict.unchecked.back());
  } else if (!options.json && verdict.problems.empty()) {
    console.report(advice_to_try_the_program(top));
  }
  return exit_code_for(verdict);
}

}  // namespace

Exit run_repair(const RepairOptions& options) {
  const std::vector<std::string> words = with_interpreter(options.command);
  if (words.empty() ? options.run_limit_seconds.has_value() : options.undo)
    throw Failure(Exit::bad_usage, options.undo ? tr("--undo takes no command")
                                                : tr("--run-limit needs a command, as in: -- python train.py"));
  if (options.undo) return run_undo(options);
  const bool is_by_command = options.environment.empty() && !words.empty();
  Examination examination(
      {options.data_dir, is_by_command ? environment_of_command(words) : options.environment, options.gpu, {}, true});
  const std::string top = examination.context().examined.environment.path;
  const bool has_lock_file = examination.context().examined.manager.has_lock_file();
  const bool may_change = !options.dry_run && !has_lock_file && (options.yes || (!options.json && is_at_console()));
  const std::unique_ptr<MutableDisk> disk = platform::open_mutable_disk();
  if (!may_change && last_repair_in(*disk, top) == LastRepair::interrupted)
    throw Failure(Exit::needs_attention, tr("an earlier repair was interrupted. Roll it back first: {command}",
                                            {{"command", shell_command("nvpectl repair --undo " + as_argument(top))}}));
  require_right_to_run(examination.context());
  std::optional<RepairFolder> folder;
  if (may_change) {
    refuse_if_in_use(examination.context());
    folder.emplace(*disk, top);
  }
  if (folder && last_repair_in(*disk, top) == LastRepair::interrupted) {
    ask_and_undo(options, *folder);
    examination.read_again();
  }

  StepProgress progress;
  const RepairMachine machine(examination, *disk, progress,
                              words.empty() ? "" : project_folder_of_command(words, examination.context()));
  RepairConsole console(options, progress);
  return folder && !words.empty()
             ? repair_for_command(options, words, machine.context(), *folder, console)
             : repair_for_imports(options, machine.context(), folder ? &*folder : nullptr, console);
}

}  // namespace nvpe::cli
