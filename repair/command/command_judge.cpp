#include "repair/command/command_judge.h"

#include <algorithm>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "diagnose/confirm/confirm.h"
#include "python/installed/python.h"
#include "repair/command/command_search.h"
#include "repair/command/leads.h"

namespace nvpe::repair {
namespace {

Health health_of(CommandRun run, std::set<std::string> harmed = {}) {
  Diagnosis diagnosis;
  for (const Cause& cause : run.explanation.findings) {
    if (cause.severity == Severity::error) diagnosis.findings.push_back(cause);
  }
  return {std::move(diagnosis), std::move(run), std::move(harmed)};
}

// The GPU reports these at some later call, unless each launch is waited for.
bool has_misleading_traceback(const CommandRun& run) {
  return std::ranges::any_of(run.explanation.findings, [](const Cause& cause) {
    return cause.id == FindingId::illegal_memory_access || cause.id == FindingId::device_assert;
  });
}

bool was_run_in(const std::string& environment, const CommandRun& run) {
  return std::ranges::any_of(run.notes.environments,
                             [&](const std::string& prefix) { return relative_to(environment, prefix) == ""; });
}

std::vector<std::string> folders_to_watch(const Context& context, const UserCommand& command) {
  const std::string& project = context.project.folder;
  if (project.empty()) return {command.program.folder};
  return is_within(command.program.folder, project) ? std::vector{project}
                                                    : std::vector{project, command.program.folder};
}

}  // namespace

bool keeps_from_the_gpu(const Finding& finding) {
  return finding.is_problem() && (finding.id == FindingId::cpu_only_build || finding.id == FindingId::no_kernel_image ||
                                  finding.id == FindingId::driver_too_old);
}

CommandJudge::CommandJudge(const Context& context, UserCommand command, CommandDialogue& dialogue)
    : context_(context),
      command_(std::move(command)),
      dialogue_(dialogue),
      changes_(context.disk, folders_to_watch(context, command_)),
      limit_(command_.limit.value_or(UserCommand::kUsualLimit)) {}

Health CommandJudge::assess(const Subject& subject) {
  const Findings found = context_.diagnose(subject.context).findings;
  if (!original_) return assess_original(subject, found);
  const bool is_attempt = subject.kind == Subject::Kind::trial || changes_in_place_;
  const bool needs_guard = known_run_.has_value();
  if (!needs_guard && is_attempt) ++attempts_;
  CommandRun ended = needs_guard ? *std::exchange(known_run_, std::nullopt) : run_and_read(subject, found);
  // The guard's Python would hide that the command's own did not have the trial's packages.
  const bool had_packages = subject.kind != Subject::Kind::trial || was_run_in(context_.environment(), ended);
  const bool is_last = ended.is_further_than(first_run_) && (ended.leads.is_empty() || changes_in_place_);
  if (!is_attempt || !had_packages || !(needs_guard || is_last)) return health_of(std::move(ended));
  return health_of(std::move(ended), harm_in(subject, found));
}

Health CommandJudge::assess_original(const Subject& subject, const Findings& found) {
  original_.emplace(subject);
  guard_.emplace(context_, subject);
  first_found_ = found;
  first_run_ = run_and_read(subject, found);
  require_own_python(first_run_);
  if (has_misleading_traceback(first_run_)) {
    CommandRun blocking = run_and_read(subject, found, {{"CUDA_LAUNCH_BLOCKING", "1"}});
    blocking.has_waited_for_launches = true;
    if (blocking.outcome == CommandRun::Outcome::failed) first_run_ = std::move(blocking);
  } else if (first_run_.leads.fault == Leads::Fault::environment && !first_run_.leads.is_empty()) {
    // Where the fault is unclear, the one attempt comes first, so that a bug in the program costs two runs at most.
    if (const std::optional<Health> second = confirm()) first_run_ = *second->command();
  }
  dialogue_.show_first_run(first_run_);
  return health_of(first_run_);
}

void CommandJudge::require_own_python(const CommandRun& run) const {
  if (run.notes.environments.empty() || was_run_in(context_.environment(), run)) return;
  throw Failure(Exit::bad_usage, tr("the command runs in {other}, and not in {path}. Give that environment before --",
                                    {{"other", run.notes.environments.back()}, {"path", context_.environment()}}));
}

std::optional<Health> CommandJudge::confirm() {
  if (std::exchange(is_confirmed_, true)) return std::nullopt;
  CommandRun second = run_and_read(*original_, first_found_);
  if (second.fails_like(first_run_)) return std::nullopt;
  second.differs_from_first_run = true;
  if (!second.works()) second.leads = {.fault = Leads::Fault::unclear};
  return health_of(std::move(second));
}

void CommandJudge::prepare_for_changes() {
  if (std::exchange(changes_in_place_, true)) return;
  guard_->prepare_for_changes();
}

bool CommandJudge::has_goals(const Health& health) const { return !health.command()->leads.is_empty(); }

std::optional<Attempt> CommandJudge::search(const SearchSteps& steps, const Health& start) {
  const auto guard = [&](const Attempt& attempt) -> std::optional<Health> {
    known_run_ = attempt.health.command();
    std::optional<Health> health = steps.try_plan(attempt.plan);
    known_run_.reset();
    return health;
  };
  // One run is kept for the real environment, and one to confirm the failure.
  const auto runs_left = [this] { return kMostRuns - runs_ - (is_confirmed_ ? 1 : 2); };
  const auto may_install = [this](const std::string& module) { return dialogue_.may_install_by_name(module); };
  std::optional<Attempt> best = CommandSearch(context_, {steps, guard, runs_left, may_install}, start).run();
  if (!best || changes_in_place_) return best;
  const std::optional<Health> second = confirm();
  return second ? Attempt{{}, *second} : best;
}

CommandRun CommandJudge::run(const Subject& subject, const std::map<std::string, std::string>& more_variables) {
  if (!changed_files_.empty() && !dialogue_.may_run_again(std::exchange(changed_files_, {})))
    throw Failure(Exit::needs_attention, tr("the command was not run again, and the environment was not changed"));
  context_.show_progress(
      tr("Running the command ({number} of at most {count} times)...", {{"number", ++runs_}, {"count", kMostRuns}}));
  CommandRun ended = run_once(context_, subject, command_, limit_, more_variables);
  add_all(changed_files_, changes_.take());
  if (ended.outcome == CommandRun::Outcome::failed) {
    if (!command_.limit) limit_ = std::max(limit_, 3 * ended.duration);
    if (ended.is_further_than(furthest_failure_) || runs_ == 1) furthest_failure_ = ended;
  }
  if (ended.outcome == CommandRun::Outcome::still_running &&
      ended.place_from(furthest_failure_) == CommandRun::Place::earlier)
    ended.outcome = CommandRun::Outcome::slow;
  return ended;
}

CommandRun CommandJudge::run_and_read(const Subject& subject, const Findings& found,
                                      const std::map<std::string, std::string>& more_variables) {
  CommandRun ended = run(subject, more_variables);
  ended.leads = leads_from(ended, found, context_, subject);
  confirm_causes(ended.explanation.findings, subject.context, found);
  return ended;
}

std::set<std::string> CommandJudge::harm_in(const Subject& subject, const Findings& found) {
  std::set<std::string> harmed;
  const ExaminedEnvironment& examined = subject.context.examined;
  for (const ImportCheck& failed : guard_->newly_failing(subject)) {
    // Another release may have other modules. If a package needs the one that went, that package fails too.
    const bool is_not_in_release = examined.distribution(failed.package) != nullptr &&
                                   !has_module(subject.context.disk, examined.python, failed.modules.front());
    if (!is_not_in_release) harmed.insert(failed.package);
  }
  for (const Finding& finding : found) {
    const bool is_new = std::ranges::count(first_found_, finding.identity(), &Finding::identity) == 0;
    if (is_new && keeps_from_the_gpu(finding) && !subject.context.gpus.empty())
      harmed.insert(finding.subjects.packages.begin(), finding.subjects.packages.end());
  }
  return harmed;
}

}  // namespace nvpe::repair
