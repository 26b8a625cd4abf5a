// `nvpectl repair`: shows a plan, asks, carries it out, and imports again.
#include <algorithm>

#include "cli/commands.h"
#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "cli/repair/readiness.h"
#include "cli/repair/search.h"
#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "diagnose/diagnosis_json.h"
#include "diagnose/doctor/checks.h"
#include "platform/machine.h"

namespace nvpe::cli {
namespace {

// The patch, and stale locks.
struct OwnFixes {
  std::vector<std::string> libraries;
  std::vector<std::string> locks;

  bool is_empty() const { return libraries.empty() && locks.empty(); }
};

OwnFixes own_fixes_for(const CheckContext& context) {
  OwnFixes fixes{{}, stale_locks(context)};
  for (const Library& library : context.examined.libraries) {
    if (library.outcome.state == State::needs_patch && !library.is_outside) fixes.libraries.push_back(library.path);
  }
  return fixes;
}

Message line_of(const PackageChange& change) {
  const std::initializer_list<NamedValue> places{{"package", change.name}, {"old", change.from}, {"new", change.to}};
  if (change.from.empty()) return tr("Download and install {package} {new}.", places);
  if (change.to.empty()) return tr("Remove {package} {old}.", places);
  return change.from == change.to ? tr("Download {package} {new} and install it again.", places)
                                  : tr("Download {package} {new}, in the place of {old}.", places);
}

Messages lines_of(const Plan& plan, const OwnFixes& fixes) {
  Messages lines;
  for (const PackageChange& change : plan.changes) lines.push_back(line_of(change));
  if (plan.uses_torch_index)
    lines.push_back(tr("Your own index lacks this build of torch, so it comes from PyTorch's, for {backend}.",
                       {{"backend", plan.remedy.torch_backend}}));
  for (const std::string& folder : plan.remedy.dll_folders)
    lines.push_back(tr("Have Python look for DLLs in {path}, by a .pth file.", {{"path", folder}}));
  if (!fixes.libraries.empty())
    lines.push_back(tr("Make the GPU code read-only in {names}.", {{"names", some_of(fixes.libraries, 1)}}));
  for (const std::string& lock : fixes.locks) lines.push_back(tr("Remove the stale lock {path}.", {{"path", lock}}));
  if (plan.remedy.is_guess)
    lines.push_back(
        tr("No metadata tells which version works, so this is a try. If it does not help, it is taken back."));
  return lines;
}

Json plan_json(const std::vector<Plan>& plans, const OwnFixes& fixes) {
  Json steps = Json::array();
  for (const Plan& plan : plans) {
    for (const PackageChange& change : plan.changes)
      steps.push_back({{"action", change.action()},
                       {"package", change.name},
                       {"from", or_null(change.from)},
                       {"to", or_null(change.to)}});
    for (const std::string& folder : plan.remedy.dll_folders)
      steps.push_back({{"action", "add-dll-folder"}, {"path", folder}});
  }
  for (const std::string& library : fixes.libraries) steps.push_back({{"action", "patch"}, {"path", library}});
  for (const std::string& lock : fixes.locks) steps.push_back({{"action", "remove-lock"}, {"path", lock}});
  return steps;
}

class RepairCommand {
 public:
  RepairCommand(const RepairOptions& options, Examination& examination)
      : options_(options),
        examination_(examination),
        top_(examination.context().examined.environment.path),
        answer_(options.json ? platform::Stream::error : platform::Stream::output, options.verbose),
        search_(examination, {[this](const Plan& plan) { return show_and_ask(plan); },
                              [this](const Message& text) { answer_.say(text); }}) {}

  Exit run(std::optional<WayBack>& way_back) {
    const Findings& found = search_.at_start().diagnosis().findings;
    if (!search_.at_start().diagnosis().has_problem()) return conclude();
    for (const Finding& finding : found) {
      if (finding.is_problem() && (options_.verbose || &finding < found.data() + 3)) answer_.print_summary(finding);
    }
    if (examination_.context().examined.manager.has_lock_file()) {
      answer_.say(
          tr("This environment belongs to a project with a lock file, which would undo a repair. Change the project "
             "instead, as below."));
    } else if (!way_back) {
      only_show_plan();
    } else {
      carry_out(*way_back);
    }
    return conclude();
  }

 private:
  bool show_and_ask(const Plan& plan) {
    const OwnFixes fixes = has_shown_fixes_ ? OwnFixes{} : own_fixes_for(examination_.context());
    has_shown_fixes_ = has_shown_fixes_ || !fixes.is_empty();
    answer_.say();
    answer_.say_under(tr("Plan"), lines_of(plan, fixes));
    was_declined_ = options_.dry_run || !has_consent(options_, tr("Go ahead?"));
    return !was_declined_;
  }

  void only_show_plan() {
    fixes_ = own_fixes_for(examination_.context());
    if (std::optional<Plan> plan = search_.first_plan()) plans_ = {std::move(*plan)};
    if (plans_.empty() && fixes_.is_empty()) return;
    show_and_ask(plans_.empty() ? Plan{} : plans_.front());
    answer_.say(options_.dry_run ? tr("Nothing was changed.")
                                 : tr("Nothing was changed. Add --yes, or run this at a console."));
  }

  void carry_out(WayBack& way_back) {
    search_.run(way_back);
    plans_ = search_.kept_plans();
    if (!was_declined_) fixes_ = own_fixes_for(examination_.context());
    if (!fixes_.is_empty() && !has_shown_fixes_ && !show_and_ask({})) fixes_ = {};
    if (plans_.empty() && fixes_.libraries.empty()) {
      way_back.forget();
    } else {
      kept_ = way_back.keep(fixes_.libraries);
    }
    if (fixes_.is_empty()) return;
    examination_.apply_fixes();
    search_.import_again();
  }

  Exit conclude() const {
    const Diagnosis& diagnosis = search_.now().diagnosis();
    const Findings cured = search_.now().cured_since(search_.at_start());
    if (options_.json) {
      print_json({{"environment", top_},
                  {"plan", plan_json(plans_, fixes_)},
                  {"cured", findings_json(cured)},
                  {"findings", findings_json(diagnosis.findings)},
                  {"kept", kept_ ? Json{{"path", kept_->folder}, {"bytes", kept_->bytes}} : Json()}});
    } else if (!was_declined_ || !cured.empty()) {
      tell_outcome(diagnosis, cured);
    }
    return exit_code_for(diagnosis.verdict());
  }

  void tell_outcome(const Diagnosis& diagnosis, const Findings& cured) const {
    const auto imported = std::ranges::count_if(diagnosis.checks, &CheckReport::is_import);
    if (search_.at_start().diagnosis().has_problem()) answer_.say();
    if (!diagnosis.has_problem()) {
      answer_.say(
          cured.empty()
              ? tr("There is nothing to repair. All {count} packages that were tried can be imported.",
                   {{"count", imported}})
              : tr("It is repaired. All {count} packages that were tried can be imported.", {{"count", imported}}),
          Tone::good);
      if (!diagnosis.is_complete)
        answer_.say(tr("Some checks could not be made. nvpectl doctor --verbose says which."), Tone::warning);
    } else {
      answer_.say(
          cured.empty() ? tr("It is not repaired, and is as it was.") : tr("It is partly repaired. This is left:"),
          Tone::bad);
      if (!search_.last_complaint().empty() && cured.empty())
        answer_.say(tr("The package manager last said: {reason}", {{"reason", search_.last_complaint()}}));
      Findings left = diagnosis.findings;
      std::erase_if(left, [](const Finding& finding) { return !finding.is_problem(); });
      answer_.print_findings(left);
      tell_what_needs_an_admin(left);
    }
    if (!kept_) return;
    answer_.say(tr("The old files, {size}, are kept in {path} until the next repair.",
                   {{"size", human_size(kept_->bytes)}, {"path", kept_->folder}}));
    answer_.say_under(tr("To undo"), {shell_command("nvpectl repair --undo " + as_argument(top_))});
  }

  void tell_what_needs_an_admin(const Findings& findings) const {
    Messages lines;
    for (const Finding& finding : findings) {
      if (finding.who != Who::admin) continue;
      lines.push_back(
          tr("On {machine}: {problem}", {{"machine", platform::host_name()}, {"problem", finding.summary}}));
      add_all(lines, finding.evidence);
    }
    if (lines.empty()) return;
    answer_.say();
    answer_.say(tr("This needs an admin. Send them this text:"));
    answer_.say_under({}, lines);
  }

  const RepairOptions& options_;
  Examination& examination_;
  std::string top_;
  Answer answer_;
  RepairSearch search_;
  std::vector<Plan> plans_;
  OwnFixes fixes_;
  std::optional<KeptFiles> kept_;
  bool has_shown_fixes_ = false;
  bool was_declined_ = false;
};

}  // namespace

Exit run_repair(const RepairOptions& options) {
  if (options.undo) return run_undo(options);
  Examination examination({options.data_dir, options.environment, {}, {}, true});
  const std::string top = examination.context().examined.environment.path;
  const bool may_change = !options.dry_run && (options.yes || (!options.json && is_at_console()));
  std::optional<WayBack> way_back;
  if (WayBack::is_unfinished(top) && !may_change)
    throw Failure(
        Exit::needs_attention,
        tr("an earlier repair of {path} was cut off. Run nvpectl repair with --yes to clear that up", {{"path", top}}));
  require_right_to_run(examination.context());
  if (may_change && !examination.context().examined.manager.has_lock_file()) {
    refuse_if_in_use(examination.context());
    const bool was_cut_off = WayBack::is_unfinished(top);
    way_back.emplace(top);
    if (was_cut_off) finish_cut_off_repair(*way_back, options);
    if (was_cut_off) examination.read_again();
  }
  return RepairCommand(options, examination).run(way_back);
}

}  // namespace nvpe::cli
