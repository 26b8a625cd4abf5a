// `nvpectl repair --undo`. It starts no program and needs no network.
#include "cli/repair/undo.h"

#include "cli/output/output.h"
#include "cli/repair/plan_output.h"
#include "client/files/editor.h"
#include "client/repair_history.h"
#include "client/repair_machine.h"
#include "client/trust.h"
#include "core/base/json.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "platform/entries.h"
#include "repair/workspace.h"

namespace nvpe::cli {
namespace {

Messages steps_of(const UndoPlan& plan) {
  Messages lines;
  for (const PackageVersions& package : plan.packages) {
    const NamedValues values{{"package", package.name}, {"old", package.from}, {"new", package.to}};
    lines.push_back(package.from.empty() ? tr("Remove {package} {new}.", values)
                                         : tr("Restore {package} {old}.", values));
  }
  for (const PackageVersions& package : plan.changed_since)
    lines.push_back(
        tr("{package} has changed again since the repair, so it stays as it is.", {{"package", package.name}}));
  if (!plan.patched.empty())
    lines.push_back(tr("Restore {names} to its unpatched state.", {{"names", some_of(plan.patched, 1)}}));
  if (!plan.user_files.empty())
    lines.push_back(tr("These files will be replaced or removed, and copies of your versions will be saved: {paths}",
                       {{"paths", some_paths(plan.user_files)}}));
  return lines;
}

void restore_patched(const RepairOptions& options, const std::vector<std::string>& paths) {
  Editor editor(options.data_dir);
  for (const std::string& path : paths) {
    const Outcome outcome = editor.restore(path, true, {});
    if (!outcome.writable)
      throw Failure(Exit::needs_attention,
                    tr("the patch of {path} cannot be undone: {reason}. Reinstall its package, and try again",
                       {{"path", path}, {"reason", outcome.explanation}}));
  }
}

}  // namespace

bool has_consent(const RepairOptions& options, const Message& question) {
  return options.yes || (!options.json && ask_yes_or_no(question));
}

KeptFiles ask_and_undo(const RepairOptions& options, RepairFolder& folder) {
  const std::string& top = folder.environment();
  const Answer answer(options.json ? platform::Stream::error : platform::Stream::output);
  StepProgress progress;
  const FileProgress show = [&](std::size_t done, std::size_t total) {
    progress.show(tr("Working on file {number} of {count}...", {{"number", done}, {"count", total}}));
  };
  const bool was_interrupted = last_repair_in(folder.disk(), top) == LastRepair::interrupted;
  const UndoPlan plan = plan_undo(folder.disk(), top, show);
  progress.clear();
  if (was_interrupted) answer.say(tr("An earlier repair or undo was interrupted, and must be rolled back first."));
  if (const Messages steps = steps_of(plan); !steps.empty()) answer.say_under(tr("Plan"), steps);
  if (!has_consent(options, tr("Undo the last repair of {path}?", {{"path", top}})))
    throw Failure(Exit::needs_attention,
                  tr("the undo was not confirmed, so nothing was changed. To confirm it, run: {command}",
                     {{"command", shell_command("nvpectl repair --undo --yes " + as_argument(top))}}));

  restore_patched(options, plan.patched);
  KeptFiles kept = undo_last_repair(folder, show);
  progress.clear();
  std::vector<std::string> packages;
  packages.reserve(plan.packages.size());
  for (const PackageVersions& package : plan.packages) packages.push_back(package.name);
  record_repair(options.data_dir, EditAction::repair_undone, top, packages);
  answer.say(tr("The repair of {path} is undone.", {{"path", top}}), Tone::good);
  show_kept_files(answer, kept);
  return kept;
}

Exit run_undo(const RepairOptions& options) {
  Examination examination({options.data_dir, options.environment});
  const CheckContext context = examination.context();
  const std::string& top = context.examined.environment.path;
  const std::unique_ptr<MutableDisk> disk = platform::open_mutable_disk();
  if (last_repair_in(*disk, top) == LastRepair::none)
    throw Failure(Exit::needs_attention, tr("there is no repair to undo in {path}", {{"path", top}}));
  refuse_others_code_if_elevated(context);
  refuse_if_in_use(context);
  RepairFolder folder(*disk, top);
  repair::delete_old_trials(*disk, folder.path());
  const KeptFiles kept = ask_and_undo(options, folder);
  if (options.json) print_json({{"environment", top}, {"undone", true}, {"kept_files", kept_files_json(kept)}});
  return exit_code_for({});
}

}  // namespace nvpe::cli
