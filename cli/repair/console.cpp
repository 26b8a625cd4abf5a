#include "cli/repair/console.h"

#include <algorithm>

#include "cli/repair/plan_output.h"
#include "cli/repair/undo.h"
#include "core/base/lists.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "platform/machine.h"

namespace nvpe::cli {
namespace {

using repair::Proposal;

Findings problems_among(Findings findings) {
  std::erase_if(findings, [](const Finding& finding) { return !finding.is_problem(); });
  return findings;
}

Message outcome_in_trial(const Proposal& proposal) {
  if (proposal.command && !proposal.command->works())
    return tr(
        "With this plan the command got further in a temporary copy of the environment, but it still fails: {error}",
        {{"error", proposal.command->summary()}});
  return proposal.left.empty()
             ? tr("This plan worked in a temporary copy of the environment.")
             : tr("This plan helped in a temporary copy of the environment, but it leaves these problems:");
}

}  // namespace

RepairConsole::RepairConsole(const RepairOptions& options, StepProgress& progress)
    : options_(options),
      progress_(progress),
      answer_(options.json ? platform::Stream::error : platform::Stream::output, options.verbose) {}

const Answer& RepairConsole::answer() {
  progress_.clear();
  return answer_;
}

void RepairConsole::show_problems(const Findings& findings) {
  Findings problems = problems_among(findings);
  if (!options_.verbose && problems.size() > 3) problems.resize(3);
  for (const Finding& finding : problems) answer().print_summary(finding);
  answer().say();
}

bool RepairConsole::may_try() {
  if (options_.yes) return true;
  answer().say(
      tr("nvpe can download other packages and try them in a temporary trial environment. You see the plan "
         "that worked before your own environment changes."));
  return has_consent(options_, tr("Download and try?"));
}

void RepairConsole::show_attempt(const repair::Plan& plan) {
  report(tr("Trying {packages}.", {{"packages", summary_of(plan)}}));
}

void RepairConsole::report(const Message& news) { answer().say(last_report_ = news); }

bool RepairConsole::may_try_in_place(const Proposal& proposal, const Message& reason) {
  answer().say(tr("No trial is possible: {reason}", {{"reason", reason}}), Tone::warning);
  show_plan(proposal);
  return has_consent(options_, tr("Try this in your own environment, and roll it back unless it works?"));
}

bool RepairConsole::may_apply(const Proposal& proposal) {
  if (!proposal.plan.is_empty()) report(outcome_in_trial(proposal));
  for (const Finding& finding : proposal.plan.is_empty() || proposal.command ? Findings{} : proposal.left)
    answer().print_summary(finding);
  show_plan(proposal);
  return has_consent(options_, tr("Apply this plan?"));
}

void RepairConsole::show_plan(const Proposal& proposal) { answer().say_under(tr("Plan"), lines_of(proposal)); }

void RepairConsole::show_preview(const Proposal& proposal) {
  show_plan(proposal);
  if (proposal.plan.goal.request.is_guess)
    report(tr("No metadata says which version works, so a repair may have to try others too."));
  report(options_.dry_run ? tr("Nothing was changed. To repair, run this again without --dry-run.")
                          : tr("Nothing was changed. Add --yes, or run this at a console."));
}

void RepairConsole::show_verdict(const repair::Result& result) {
  const Diagnosis& diagnosis = result.after.diagnosis();
  const bool has_changed = result.ending == repair::Result::Ending::applied;
  const auto imports = static_cast<std::uint64_t>(std::ranges::count_if(diagnosis.checks, &CheckReport::is_import));
  const Verdict::Result verdict = diagnosis.verdict().result();
  if (verdict == Verdict::Result::healthy) {
    answer().say(
        has_changed
            ? tr_count("The environment is repaired. The {count} package that was tried can be imported.",
                       "The environment is repaired. All {count} packages that were tried can be imported.", imports)
            : tr_count("There is nothing to repair. The {count} package that was tried can be imported.",
                       "There is nothing to repair. All {count} packages that were tried can be imported.", imports),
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
    show_obstacle(result);
    answer().print_findings(problems_among(diagnosis.findings));
    show_what_needs_an_admin(problems_among(diagnosis.findings));
  }
}

void RepairConsole::show_obstacle(const repair::Result& result) {
  if (!result.obstacle.empty() && result.obstacle != last_report_) report(result.obstacle);
}

void RepairConsole::show_what_needs_an_admin(const Findings& findings) {
  Messages lines;
  for (const Finding& finding : findings) {
    if (finding.who != Who::admin) continue;
    lines.push_back(tr("On {machine}: {problem}", {{"machine", platform::host_name()}, {"problem", finding.summary}}));
    add_all(lines, finding.evidence);
  }
  if (lines.empty()) return;
  answer().say();
  answer().say(tr("This needs an admin. Send them this text:"));
  answer().say_under({}, lines);
}

void RepairConsole::show_backup(const repair::Result& result, const std::string& top) {
  show_kept_files(answer(), result.kept);
  if (!result.backup) return;
  report(tr("The old files, {size}, are kept in {path} until the next repair.",
            {{"size", human_size(result.backup->bytes)}, {"path", result.backup->backup}}));
  answer().say_under(tr("To undo"), {shell_command(formatted("nvpectl repair --undo {}", as_argument(top)))});
}

}  // namespace nvpe::cli
