// Tries plans one after another, and keeps the best. It changes nothing itself.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "repair/health.h"
#include "repair/plan.h"

namespace nvpe::repair {

struct Attempt {
  Plan plan;
  Health health;
};

struct SearchSteps {
  // Nothing if no package manager can meet the goal.
  std::function<std::optional<Plan>(const Goal&)> plan_for;
  // What the judge makes of the environment with that plan. Nothing if it could not be tried, or was refused.
  std::function<std::optional<Health>(const Plan&)> try_plan;
  std::function<bool()> must_stop;
  std::function<void(const Message&)> report;
};

class Search {
 public:
  static constexpr std::size_t kMostAttempts = 14;

  Search(SearchSteps steps, Health start, bool has_gpu)
      : steps_(std::move(steps)), start_{{}, std::move(start)}, has_gpu_(has_gpu) {}

  // What `run` would try first.
  std::optional<Plan> first_plan() const;
  // Nothing if no plan made the environment better.
  std::optional<Attempt> run();

 private:
  // These return false when the search is over.
  bool search_from(const Attempt& base, int depth);
  bool try_from(const Attempt& base, int depth, const Goal& step, Plan plan, Alternatives& older);

  // Takes out of `alternatives` those that it has planned.
  std::vector<std::pair<Goal, Plan>> smallest_plans(const Plan& base, Alternatives& alternatives) const;

  SearchSteps steps_;
  Attempt start_;
  bool has_gpu_;
  std::optional<Attempt> best_;
  std::set<std::vector<std::string>> tried_;
};

}  // namespace nvpe::repair
