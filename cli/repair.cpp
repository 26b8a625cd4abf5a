// `nvpectl repair`: its questions, and what it prints.
#include "repair/repair.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "cli/repair/plan_output.h"
#include "cli/repair/undo.h"
#include "client/repair_history.h"
#include "client/repair_machine.h"
#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/base/verdict.h"
#include "diagnose/diagnosis_json.h"
#include "platform/entries.h"
#include "platform/machine.h"
#include "repair/import_judge.h"

namespace nvpe::cli {
namespace {

using repair::Proposal;
using Ending = repair::Result::Ending;

Findings problems_among(Findings findings) {
  std::erase_if(findings, [](const Finding& finding) { return !finding.is_problem(); });
  return findings;
}

class RepairConsole final : public repair::Dialogue {
 public:
  RepairConsole(const RepairOptions& options, StepProgress& progress)
      : options_(options),
        progress_(progress),
        answer_(options.json ? platform::Stream::error : platform::Stream::output, options.verbose) {}

  void show_problems(const Findings& findings) override {
    Findings problems = problems_among(findings);
    if (!options_.verbose && problems.size() > 3) problems.resize(3);
    for (const Finding& finding : problems) answer().print_summary(finding);
    answer().say();
  }

  bool may_try() override {
    if (options_.yes) return true;
    answer().say(
        tr("nvpe can download other packages and try them in a temporary trial environment. You see the plan "
           "that worked before your own environment changes."));
    return has_consent(options_, tr("Download and try?"));
  }

  void show_attempt(const repair::Plan& plan) override {
    report(tr("Trying {packages}.", {{"packages", summary_of(plan)}}));
  }
  void report(const Message& news) override { answer().say(last_report_ = news); }

  bool may_try_in_place(const Proposal& proposal, const Message& reason) override {
    answer().say(tr("No trial is possible: {reason}", {{"reason", reason}}), Tone::warning);
    show_plan(proposal);
    return has_consent(options_, tr("Try this in your own environment, and roll it back unless it works?"));
  }

  bool may_apply(const Proposal& proposal) override {
    if (!proposal.plan.is_empty())
      report(proposal.left.empty()
                 ? tr("This plan worked in a temporary copy of the environment.")
                 : tr("This plan helped in a temporary copy of the environment, but it leaves these problems:"));
    for (const Finding& finding : proposal.plan.is_empty() ? Findings{} : proposal.left)
      answer().print_summary(finding);
    show_plan(proposal);
    return has_consent(options_, tr("Apply this plan?"));
  }

  void show_preview(const Proposal& proposal) {
    show_plan(proposal);
    if (proposal.plan.goal.request.is_guess)
      report(tr("No metadata says which version works, so a repair may have to try others too."));
    report(options_.dry_run ? tr("Nothing was changed. To repair, run this again without --dry-run.")
                            : tr("Nothing was changed. Add --yes, or run this at a console."));
  }

  void show_result(const repair::Result& result, const std::string& top) {
    const Diagnosis& diagnosis = result.after.diagnosis();
    const bool has_changed = result.ending == Ending::applied;
    const NamedValues values{{"count", std::ranges::count_if(diagnosis.checks, &CheckReport::is_import)}};
    const Verdict::Result verdict = diagnosis.verdict().result();
    if (verdict == Verdict::Result::healthy) {
      answer().say(
          has_changed ? tr("The environment is repaired. All {count} packages that were tried can be imported.", values)
                      : tr("There is nothing to repair. All {count} packages that were tried can be imported.", values),
          Tone::good);
    } else if (verdict == Verdict::Result::incomplete) {
      if (has_changed) report(tr("The problems that were found are fixed."));
      answer().say(tr("This environment could not be checked in full."), Tone::warning);
      for (const CheckReport& check : diagnosis.checks) {
        if (check.result == CheckResult::not_checked) answer().say_under({}, {check.detail});
      }
    } else {
      answer().say(has_changed ? tr("The environment is partly repaired. These problems are left:")
                               : tr("The environment is not repaired. Nothing was changed."),
                   Tone::bad);
      if (!result.obstacle.empty() && result.obstacle != last_report_) report(result.obstacle);
      answer().print_findings(problems_among(diagnosis.findings));
      show_what_needs_an_admin(problems_among(diagnosis.findings));
    }
    show_kept_files(answer(), result.kept);
    if (!result.backup) return;
    report(tr("The old files, {size}, are kept in {path} until the next repair.",
              {{"size", human_size(result.backup->bytes)}, {"path", result.backup->backup}}));
    answer().say_under(tr("To undo"), {shell_command(formatted("nvpectl repair --undo {}", as_argument(top)))});
  }

 private:
  const Answer& answer() {
    progress_.clear();
    return answer_;
  }

  void show_plan(const Proposal& proposal) { answer().say_under(tr("Plan"), lines_of(proposal)); }

  void show_what_needs_an_admin(const Findings& findings) {
    Messages lines;
    for (const Finding& finding : findings) {
      if (finding.who != Who::admin) continue;
      lines.push_back(
          tr("On {machine}: {problem}", {{"machine", platform::host_name()}, {"problem", finding.summary}}));
      add_all(lines, finding.evidence);
    }
    if (lines.empty()) return;
    answer().say();
    answer().say(tr("This needs an admin. Send them this text:"));
    answer().say_under({}, lines);
  }

  const RepairOptions& options_;
  StepProgress& progress_;
  Answer answer_;
  Message last_report_;
};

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

}  // namespace

Exit run_repair(const RepairOptions& options) {
  if (options.undo) return run_undo(options);
  Examination examination({options.data_dir, options.environment, options.gpu, {}, true});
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
  const RepairMachine machine(examination, *disk, progress);
  repair::ImportJudge judge(machine.context());
  RepairConsole console(options, progress);
  const repair::Result result = folder ? repair::carry_out(machine.context(), *folder, judge, console)
                                       : repair::preview(machine.context(), judge, console);
  if (result.backup) record(options, result, top);
  if (has_lock_file && result.before.diagnosis().has_problem())
    console.report(
        tr("This environment belongs to a project with a lock file, which would undo a repair. Change the "
           "project instead, as below."));
  const bool is_preview = !folder && !result.proposal.is_empty();
  if (is_preview) console.show_preview(result.proposal);
  progress.clear();
  if (options.json) {
    print_json(result_json(result, top));
  } else if (result.ending == Ending::declined) {
    console.report(tr("Nothing was changed."));
  } else if (!is_preview) {
    console.show_result(result, top);
  }
  return exit_code_for(result.after.diagnosis().verdict());
}

}  // namespace nvpe::cli
