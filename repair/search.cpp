#include "repair/search.h"

#include <algorithm>
#include <deque>

namespace nvpe::repair {
namespace {

constexpr int kMostFaultsInARow = 5;

}  // namespace

std::optional<Plan> Search::first_plan() const {
  for (Alternatives& alternatives : goals_for(start_.health.diagnosis().findings, has_gpu_)) {
    if (auto plans = smallest_plans(start_.plan, alternatives); !plans.empty()) return std::move(plans.front().second);
  }
  return std::nullopt;
}

std::optional<Attempt> Search::run() {
  search_from(start_, 1);
  return best_;
}

bool Search::search_from(const Attempt& base, int depth) {
  const std::vector<Alternatives> all = goals_for(base.health.diagnosis().findings, has_gpu_);
  std::vector<std::pair<Goal, Plan>> outside_pins;
  for (std::deque waiting(all.begin(), all.end()); !waiting.empty();) {
    Alternatives alternatives = std::move(waiting.front());
    waiting.pop_front();
    Alternatives older;
    for (auto& [step, plan] : smallest_plans(base.plan, alternatives)) {
      if (plan.overrides_a_pin() && !base.plan.overrides_a_pin()) {
        outside_pins.emplace_back(std::move(step), std::move(plan));
      } else if (!try_from(base, depth, step, std::move(plan), older)) {
        return false;
      }
    }
    if (!older.empty()) waiting.push_front(std::move(older));
    if (!alternatives.empty()) waiting.push_front(std::move(alternatives));
  }
  for (auto& [step, plan] : outside_pins) {
    if (Alternatives unused; !try_from(base, depth, step, std::move(plan), unused)) return false;
  }
  return true;
}

bool Search::try_from(const Attempt& base, int depth, const Goal& step, Plan plan, Alternatives& older) {
  if (tried_.size() == kMostAttempts || steps_.must_stop()) return false;
  if (!tried_.insert(plan.results()).second) return true;
  std::optional<Health> health = steps_.try_plan(plan);
  if (!health) return true;
  const Attempt attempt{std::move(plan), std::move(*health)};
  if (attempt.health.is_better_than(start_.health) && (!best_ || attempt.health.is_better_than(best_->health))) {
    best_ = attempt;
    search_from(attempt, depth);
    return false;
  }
  // What a change breaks may be fixed in turn, as when a package now lacks one that it never declared.
  const std::vector<std::string> broken = attempt.health.broken_since(base.health);
  const bool leads_on = depth < kMostFaultsInARow && attempt.health.differs_from(base.health) &&
                        (broken.empty() || !step.request.is_guess);
  if (!broken.empty()) {
    steps_.report(tr("That breaks {packages}.", {{"packages", some_of(broken)}}));
  } else {
    steps_.report(leads_on ? tr("That leads to another error.") : tr("That does not help."));
  }
  if (leads_on && !search_from(attempt, depth + 1)) return false;
  if (auto next = broken.empty() ? older_than_tried(step, attempt.plan) : std::nullopt) older.push_back(*next);
  return true;
}

std::vector<std::pair<Goal, Plan>> Search::smallest_plans(const Plan& base, Alternatives& alternatives) const {
  std::vector<std::pair<Goal, Plan>> plans;
  while (!alternatives.empty() && !steps_.must_stop()) {
    const Goal step = std::move(alternatives.front());
    alternatives.erase(alternatives.begin());
    std::optional<Plan> plan = steps_.plan_for(combined(base.goal, step));
    if (!plan || plan->results() == base.results()) continue;
    plans.emplace_back(step, std::move(*plan));
    // None can be smaller, so the resolver need not be asked about the others yet.
    if (plans.back().second.changes.size() <= base.changes.size() + 1) break;
  }
  if (steps_.must_stop()) alternatives.clear();
  std::ranges::stable_sort(plans, {}, [](const auto& entry) { return entry.second.changes.size(); });
  return plans;
}

}  // namespace nvpe::repair
