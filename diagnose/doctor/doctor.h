// Names what will fail in an environment, by reading its files. Nothing is loaded or run.
#pragma once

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
  std::function<std::string(const std::vector<std::string>& libraries)> jobs_using{};
};

enum class CheckResult { pass, fail, not_checked };
inline constexpr NameTable<CheckResult, 3> kCheckResults{
    {{{CheckResult::pass, "pass"}, {CheckResult::fail, "fail"}, {CheckResult::not_checked, "not checked"}}}};

struct CheckReport {
  std::string title;
  CheckResult result = CheckResult::pass;
  std::string detail;  // what could not be checked, and why
  bool is_import = false;
};

struct Diagnosis {
  std::vector<CheckReport> checks;  // without those that do not concern this environment
  Findings findings;                // errors first, and within a severity as the user would run into them
  bool is_complete = true;          // no check failed to run
  bool may_hide_a_fault = false;    // a file could not be read, or a DLL could only be where we cannot look

  bool has_fault() const;
  bool is_well() const { return is_complete && !has_fault(); }
};

Diagnosis diagnose(const CheckContext& context);

}  // namespace nvpe
