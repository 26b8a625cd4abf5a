// Tries plans one after another, and keeps the best. It changes nothing itself.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "repair/judge.h"

namespace nvpe::repair {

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
