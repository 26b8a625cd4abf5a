#include "repair/repair.h"

#include <map>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "repair/application.h"
#include "repair/objections.h"
#include "repair/planner.h"
#include "repair/search.h"
#include "repair/trial/trial.h"

namespace nvpe::repair {
namespace {

// The network or the disk would fail the next download too.
constexpr int kMostFailedDownloads = 2;

Result first_check(const Context& context, Workspace& workspace, Judge& judge, Dialogue& dialogue) {
  const Health health = judge.assess({Subject::Kind::original, context.original, workspace.python(), workspace});
  if (!health.command() && health.has_problem()) dialogue.show_problems(health.diagnosis().findings);
  return {health, health};
}

// The next `uv run` or the like would undo a repair.
bool has_work(const Context& context, const Result& result) {
  return result.before.has_problem() && !context.original.examined.manager.has_lock_file();
}

Managers::Need need_of(const Context& context, const Judge& judge) {
  if (judge.runs_a_command()) return Managers::Need::many_dry_runs;
  // An alternative that is never tried could cost a GPU build's gigabytes.
  const bool may_want_gpu_build = !context.original.gpus.empty() && !context.original.examined.frameworks.empty();
  return may_want_gpu_build ? Managers::Need::light_dry_runs : Managers::Need::nothing;
}

class Repair {
 public:
  Repair(const Context& context, RepairFolder& folder, Judge& judge, Dialogue& dialogue)
      : context_(context),
        folder_(folder),
        judge_(judge),
        dialogue_(dialogue),
        workspace_(context, context.keeps_trial_outside() ? context.temporary_folder : folder.path(), folder.path()),
        managers_(context, workspace_, need_of(context, judge)),
        planner_(managers_, judge.runs_a_command() ? Planner::Purpose::command : Planner::Purpose::imports),
        staging_(managers_),
        result_(first_check(context, workspace_, judge, dialogue)) {}

  Result run() {
    try {
      if (has_work(context_, result_)) search_and_apply();
    } catch (const std::exception&) {
      roll_back();
      throw;
    }
    if (result_.obstacle.empty()) result_.obstacle = planner_.obstacle();
    if (result_.ending == Result::Ending::applied || result_.ending == Result::Ending::declined) result_.obstacle = {};
    return std::move(result_);
  }

 private:
  void search_and_apply() {
    if (judge_.has_goals(result_.before) && !agrees(dialogue_.may_try())) return;
    const SearchSteps steps{
        [this](const Goal& goal) { return plan_for(goal); }, [this](const Plan& plan) { return try_plan(plan); },
        [this] { return is_declined() || failed_downloads_ == kMostFailedDownloads; },
        [this](const Message& news) { report(news); }, [this](const Question& question) { return look_up(question); }};
    const std::optional<Attempt> best = judge_.search(steps, result_.before);
    if (best && best->plan.is_empty()) result_.after = best->health;  // the failure did not come again
    if (best && applied_ && applied_->plan().results() == best->plan.results()) return commit(best->health);
    roll_back();
    // Declining an attempt without a trial does not decline what has already worked in one.
    if (best || !is_declined()) propose_and_apply(best.value_or(Attempt{{}, result_.before}));
  }

  std::optional<Plan> plan_for(const Goal& goal) {
    roll_back();
    return planner_.plan_for(goal);
  }

  std::optional<PackageChanges> look_up(const Question& question) {
    roll_back();
    return planner_.look_up(question);
  }

  std::optional<Health> try_plan(const Plan& plan) {
    roll_back();
    dialogue_.show_attempt(plan);
    const std::optional<FileChanges> files = staging_.stage(plan);
    failed_downloads_ = files ? 0 : failed_downloads_ + 1;
    if (!files) return give_up(managers_.tools.obstacle());
    Trial trial(managers_.tools, staging_, plan, *files);
    const CheckContext& original = context_.original;
    std::optional<Message> objection = objection_to_files(plan, *files, original.disk, trial.disk(), original.examined);
    if (!objection) objection = objection_if_elevated(managers_, plan, *files);
    if (objection) return give_up(*objection);
    if (trial.blind_spot()) return try_in_place(plan, *trial.blind_spot());

    const Subject subject = trial.subject();
    Health health = judge_.assess(subject);
    if (health.has_run_python() && !trial.was_entered())
      return try_in_place(plan, tr("This Python did not load the trial's packages."));
    OwnFixes& fixes = fixes_[plan.results()] = own_fixes_for(subject.context);
    add_all(fixes.libraries, trial.patched());
    return health;
  }

  std::optional<Health> try_in_place(const Plan& plan, const Message& reason) {
    if (!prepare({plan, own_fixes_for(context_.original)})) return give_up(managers_.tools.obstacle());
    if (!agrees(dialogue_.may_try_in_place(result_.proposal, reason))) return std::nullopt;
    fixes_[plan.results()] = result_.proposal.fixes;
    judge_.prepare_for_changes();
    if (!install(StagedFiles::copy)) return give_up(managers_.tools.obstacle());
    Health health = judge_.assess(applied_->read_environment());
    // The search plans against the original, so the change stays only if nothing is left to try.
    if (!health.is_better_than(result_.before) || judge_.has_goals(health)) roll_back();
    return health;
  }

  void propose_and_apply(const Attempt& best) {
    Proposal proposal{best.plan,
                      best.plan.is_empty() ? own_fixes_for(context_.original) : fixes_.at(best.plan.results())};
    for (const Finding& finding : best.health.diagnosis().findings) {
      if (!problems_in(finding).empty()) proposal.left.push_back(finding);
    }
    proposal.command = best.health.command();
    if (proposal.is_empty() ||
        (best.plan.is_empty() && proposal.command && !proposal.command->leads.suspects_own_fixes))
      return;
    if (!prepare(std::move(proposal))) return report(managers_.tools.obstacle());
    if (!agrees(dialogue_.may_apply(result_.proposal))) return;
    if (!install(StagedFiles::move)) {
      roll_back();
      return report(managers_.tools.obstacle());
    }
    if (best.plan.is_empty()) return commit(best.health);
    const Health health = judge_.assess(applied_->read_environment());
    if (health.is_better_than(result_.before) && health.is_as_good_as(best.health)) return commit(health);
    roll_back();
    report(tr("The plan worked in the temporary copy but not in the environment, so it was rolled back."));
  }

  // Staging again clears whatever the trial has changed.
  bool prepare(Proposal proposal) {
    std::optional<FileChanges> files = staging_.stage(proposal.plan);
    if (!files) return false;
    planner_.add_sizes(proposal.plan);
    applied_.emplace(managers_, folder_, staging_, proposal.plan, std::move(*files));
    proposal.user_files = applied_->user_files();
    result_.proposal = std::move(proposal);
    return true;
  }

  bool install(StagedFiles how) {
    if (!applied_->install(how)) return false;
    // These need no backup, and the check that follows would wait for them.
    for (const std::string& lock : result_.proposal.fixes.locks) context_.remove_stale_lock(lock);
    return true;
  }

  void commit(const Health& health) {
    OwnFixes& fixes = result_.proposal.fixes;
    std::vector<std::string> others = fixes.libraries;
    std::erase_if(others,
                  [&](const std::string& path) { return context_.patch(path, true).state != State::needs_patch; });
    if (!result_.proposal.plan.is_empty() || !others.empty()) {
      result_.backup = applied_->commit(others);
      add_all(result_.kept, result_.backup->kept);
    } else {
      applied_->roll_back();  // a stale lock needs no backup, and the last repair can still be undone
    }
    result_.ending = Result::Ending::applied;
    result_.after = health;
    for (const std::string& path : others) context_.patch(path, false);
    fixes.libraries = applied_->patched();
    add_all(fixes.libraries, others);
    try {
      const bool is_checked =
          health.command() ? !result_.proposal.plan.is_empty() : others.empty() && fixes.locks.empty();
      if (!is_checked) result_.after = judge_.assess(applied_->read_environment());
    } catch (const Interrupted& stop) {
      dialogue_.report(verbatim(stop.what()));  // the repair is in effect, and must still be reported
    }
  }

  void roll_back() {
    if (!applied_ || result_.ending == Result::Ending::applied) return;
    add_all(result_.kept, applied_->roll_back());
    applied_.reset();
    if (!is_declined()) result_.proposal = {};
  }

  std::nullopt_t give_up(const Message& reason) {
    roll_back();
    report(reason);
    return std::nullopt;
  }

  void report(const Message& news) {
    result_.obstacle = news;
    dialogue_.report(news);
  }

  bool agrees(bool answer) {
    result_.ending = answer ? Result::Ending::unchanged : Result::Ending::declined;
    return answer;
  }
  bool is_declined() const { return result_.ending == Result::Ending::declined; }

  const Context& context_;
  RepairFolder& folder_;
  Judge& judge_;
  Dialogue& dialogue_;
  Workspace workspace_;
  Managers managers_;
  Planner planner_;
  Staging staging_;
  Result result_;
  std::optional<Application> applied_;
  std::map<std::vector<std::string>, OwnFixes> fixes_;  // by a plan's results
  int failed_downloads_ = 0;
};

}  // namespace

Result preview(const Context& context, Judge& judge, Dialogue& dialogue) {
  Workspace workspace(context, context.temporary_folder);
  Result result = first_check(context, workspace, judge, dialogue);
  if (!has_work(context, result)) return result;
  Managers managers(context, workspace, Managers::Need::light_dry_runs);
  Planner planner(managers, Planner::Purpose::preview);
  const SearchSteps steps{[&](const Goal& goal) { return planner.plan_for(goal); }, {}, [] { return false; }, {}};
  result.proposal.plan = Search(steps, result.before, !context.original.gpus.empty()).first_plan().value_or(Plan{});
  result.proposal.fixes = own_fixes_for(context.original);
  if (result.proposal.plan.is_empty()) result.obstacle = planner.obstacle();
  planner.add_sizes(result.proposal.plan);
  return result;
}

Result carry_out(const Context& context, RepairFolder& folder, Judge& judge, Dialogue& dialogue) {
  return Repair(context, folder, judge, dialogue).run();
}

}  // namespace nvpe::repair
