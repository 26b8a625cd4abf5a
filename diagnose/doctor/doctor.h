// Names what will fail in an environment, by reading its files. Nothing is loaded or run.
#pragma once

#include "core/base/verdict.h"
#include "diagnose/finding.h"
#include "python/examined_environment.h"

namespace nvpe {

struct CheckContext {
  Disk& disk;
  const MachineFacts& machine;
  const ExaminedEnvironment& examined;
  std::vector<Gpu> gpus;  // the machine's, or the one that the user asked about
  std::optional<unsigned> workers{};
  bool named_by_user = false;  // as opposed to being the active environment
  // The running jobs that have one of these libraries loaded, in words; empty if none can be seen.
  std::function<Message(const std::vector<std::string>& libraries)> jobs_using{};
};

enum class CheckResult { pass, fail, not_checked };
inline constexpr NameTable<CheckResult, 3> kCheckResults{
    {{{CheckResult::pass, "pass"}, {CheckResult::fail, "fail"}, {CheckResult::not_checked, "not checked"}}}};

struct CheckReport {
  Message title;
  CheckResult result = CheckResult::pass;
  Message detail;  // what could not be checked, and why
  bool is_import = false;
};

struct Diagnosis {
  std::vector<CheckReport> checks;  // without those that do not concern this environment
  Findings findings;                // errors first, and within a severity as the user would run into them
  bool is_complete = true;          // no check failed to run
  bool may_hide_a_problem = false;  // a file could not be read, or a DLL could only be where we cannot look

  bool has_problem() const;
  Verdict verdict() const;
  bool is_healthy() const { return verdict().is_healthy(); }
};

Diagnosis diagnose(const CheckContext& context);
// Not part of `diagnose`, which setup itself calls before it finishes.
void add_unfinished_setup(const CheckContext& context, Diagnosis& diagnosis);

}  // namespace nvpe
