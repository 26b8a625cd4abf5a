// What a judge saw in an environment, in a form that can be compared before and after a change.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "diagnose/confirm/imports.h"
#include "repair/command/command_run.h"
#include "repair/problems.h"

namespace nvpe::repair {

class Health {
 public:
  // `harmed` are packages that worked when the repair began, though that was only found out later.
  Health(Diagnosis diagnosis, const ImportChecks& imports, std::set<std::string> harmed = {});
  // By the user's command. The diagnosis then has only the cause of its failure.
  Health(Diagnosis diagnosis, CommandRun command, std::set<std::string> harmed);

  const Diagnosis& diagnosis() const { return diagnosis_; }
  const std::optional<CommandRun>& command() const { return command_; }
  bool has_run_python() const { return command_ || !imported_.empty() || !failing_.empty(); }
  bool has_problem() const { return command_ ? !command_->works() : diagnosis_.has_problem(); }
  Verdict verdict() const;

  // The packages that worked before, and do not now.
  std::vector<std::string> broken_since(const Health& before) const;
  Findings fixed_since(const Health& before) const;
  // Nothing that worked fails, there is no new error, and some problem is gone or the command gets further.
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
  std::optional<CommandRun> command_;
};

}  // namespace nvpe::repair
