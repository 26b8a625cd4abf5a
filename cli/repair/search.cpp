#include "cli/repair/search.h"

#include <algorithm>
#include <deque>

#include "cli/output/output.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/confirm/guesses.h"

namespace nvpe::cli {
namespace {

constexpr std::size_t kMostTries = 14;
constexpr int kMostFaultsInARow = 5;

// Those that change, and those that require them. A package above may import them only later, and so hide a harm.
std::set<std::string> packages_touched_by(const Plan& plan, const ExaminedEnvironment& examined) {
  std::set<std::string> touched;
  const auto changes = [&](const std::string& name) {
    return std::ranges::find(plan.changes, name, &PackageChange::name) != plan.changes.end();
  };
  for (const Distribution& package : examined.distributions) {
    if (changes(package.name) || std::ranges::any_of(package.requirements, changes, &Requirement::name))
      touched.insert(package.name);
  }
  return touched;
}

// A later round must not take back the bound that an earlier one has found.
Remedy within_bounds_of(Remedy remedy, const std::vector<Plan>& plans) {
  if (remedy.wanted.empty()) return remedy;
  const Remedy own = remedy;
  for (const Plan& plan : plans) {
    for (const std::string& wanted : plan.remedy.wanted) {
      const bool is_named =
          std::ranges::find(own.wanted, name_in_requirement(wanted), name_in_requirement) != own.wanted.end();
      if (contains(wanted, "<") && !is_named) remedy.bounds.push_back(wanted);
    }
  }
  return remedy;
}

}  // namespace

RepairSearch::RepairSearch(Examination& examination, RepairDialogue dialogue)
    : examination_(examination), dialogue_(std::move(dialogue)), start_(examine({})), best_(start_) {}

std::optional<Plan> RepairSearch::first_plan() {
  for (const std::vector<Remedy>& rivals : remedies_to_try(start_.diagnosis().findings)) {
    if (std::vector<Plan> plans = plans_for(rivals); !plans.empty()) return std::move(plans.front());
  }
  return std::nullopt;
}

void RepairSearch::run(WayBack& way_back) {
  way_back_ = &way_back;
  try {
    search_from(start_, 1);
    return_to(kept_);
  } catch (const std::exception&) {
    way_back.go_back();
    way_back.forget();
    throw;
  }
}

void RepairSearch::import_again() { best_ = examine(best_.tried()); }

bool RepairSearch::search_from(Health state, int depth) {
  const std::vector<Plan> base = applied_;
  const std::vector<std::vector<Remedy>> all = remedies_to_try(state.diagnosis().findings);
  for (std::deque waiting(all.begin(), all.end()); !waiting.empty(); waiting.pop_front()) {
    return_to(base);
    for (const Plan& plan : plans_for(waiting.front())) {
      if (std::ranges::find(tried_, plan.changes) != tried_.end() && !plan.changes.empty()) continue;
      return_to(base);
      if (tried_.size() == kMostTries || !dialogue_.may_carry_out(plan)) return false;
      tried_.push_back(plan.changes);
      std::optional<Health> after = try_plan(plan, state);
      // The network or the disk would fail the next plan too.
      if (!after) return false;
      const std::vector<std::string> broken = after->broken_since(state);
      const bool is_better = broken.empty() && after->is_better_than(best_) && after->is_better_than(start_);
      if (is_better) {
        best_ = *after;
        kept_ = applied_;
      }
      // What a change has broken may itself be mended, as when a package now lacks one that it never declared.
      const bool may_lead_on =
          depth < kMostFaultsInARow && after->differs_from(state) && (broken.empty() || !plan.remedy.is_guess);
      if ((is_better || may_lead_on) && !search_from(std::move(*after), is_better ? depth : depth + 1)) return false;
      if (kept_.size() > base.size() && is_better) return false;
      dialogue_.tell(broken.empty()
                         ? tr("That did not cure it, so it is taken back.")
                         : tr("That broke {packages}, so it is taken back.", {{"packages", some_of(broken)}}));
      const auto moved =
          plan.remedy.wanted.empty()
              ? plan.changes.end()
              : std::ranges::find(plan.changes, name_in_requirement(plan.remedy.wanted.front()), &PackageChange::name);
      if (const auto next = moved != plan.changes.end() ? further_back(plan.remedy, moved->to) : std::nullopt;
          next && broken.empty())
        waiting.insert(waiting.begin() + 1, {Remedy{*next}});
    }
  }
  // With nothing more to try from the best state, no earlier one is worth going on from.
  return kept_.empty() || kept_.size() != base.size() || state.differs_from(best_);
}

std::vector<Plan> RepairSearch::plans_for(const std::vector<Remedy>& rivals) {
  std::vector<Plan> plans;
  for (const Remedy& remedy : rivals) {
    if (std::optional<Plan> plan = installer_.plan_for(within_bounds_of(remedy, applied_), examination_.context()))
      plans.push_back(std::move(*plan));
  }
  std::ranges::stable_sort(plans, {}, [](const Plan& plan) { return plan.changes.size(); });
  return plans;
}

std::optional<Health> RepairSearch::try_plan(const Plan& plan, Health& state) {
  const CheckContext context = examination_.context();
  ImportChecks more = import_checks_for(context, {}, packages_touched_by(plan, context.examined));
  std::erase_if(more, [&](const ImportCheck& trial) { return state.tried().contains(trial.package); });
  run_trials(context, more);
  state.add_working(more);
  if (applied_.empty()) start_.add_working(more);

  way_back_->save();
  is_as_applied_ = false;
  if (!installer_.carry_out(plan, context)) {
    dialogue_.tell(
        tr("The package manager failed, so that is taken back: {reason}", {{"reason", installer_.last_complaint()}}));
    return std::nullopt;
  }
  applied_.push_back(plan);
  is_as_applied_ = true;
  examination_.read_again();
  return examine(state.tried());
}

Health RepairSearch::examine(const std::set<std::string>& also) {
  Diagnosis diagnosis = examination_.diagnose();
  const CheckContext context = examination_.context();
  ImportChecks trials = import_checks_for(context, diagnosis.findings, also);
  run_trials(context, trials);
  add_results_of(trials, context, diagnosis);
  return {std::move(diagnosis), trials};
}

// There is one saved state, so a state in between is reached by doing its plans again.
void RepairSearch::return_to(const std::vector<Plan>& plans) {
  const auto is_same = [](const Plan& one, const Plan& other) {
    return one.changes == other.changes && one.remedy == other.remedy;
  };
  if (is_as_applied_ && std::ranges::equal(applied_, plans, is_same)) return;
  way_back_->go_back();
  for (const Plan& plan : plans) {
    if (!installer_.carry_out(plan, examination_.context()))
      throw std::runtime_error(tr("the package manager failed, so all is as it was before: {reason}",
                                  {{"reason", installer_.last_complaint()}}));
  }
  applied_ = plans;
  is_as_applied_ = true;
  examination_.read_again();
}

}  // namespace nvpe::cli
