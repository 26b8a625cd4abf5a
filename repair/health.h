// What a judge saw in an environment, in a form that can be compared before and after a change.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "diagnose/confirm/imports.h"
#include "repair/problems.h"

namespace nvpe::repair {

class Health {
 public:
  // `harmed` are packages that worked when the repair began, though that was only found out later.
  Health(Diagnosis diagnosis, const ImportChecks& imports, std::set<std::string> harmed = {});

  const Diagnosis& diagnosis() const { return diagnosis_; }
  bool has_run_python() const { return !imported_.empty() || !failing_.empty(); }

  // The packages that worked before, and do not now.
  std::vector<std::string> broken_since(const Health& before) const;
  Findings fixed_since(const Health& before) const;
  // Nothing that worked fails, there is no new error, and some problem is gone.
  bool is_better_than(const Health& before) const;
  bool is_as_good_as(const Health& other) const;
  // One problem may have hidden the next.
  bool differs_from(const Health& before) const { return problems_ != before.problems_; }

 private:
  bool has_new_error_since(const Health& before) const;

  Diagnosis diagnosis_;
  Problems problems_;
  std::set<std::string> imported_;
  std::set<std::string> failing_;
  std::set<std::string> on_gpu_;
  std::set<std::string> harmed_;
};

}  // namespace nvpe::repair
