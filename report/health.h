// What is wrong with one machine. A new report and a saved one both become a MachineHealth, so `report` and
// `report --merge` reach the same verdict.
#pragma once

#include "core/base/verdict.h"
#include "core/machine/health.h"
#include "core/security/folder_writers.h"
#include "diagnose/diagnosis_json.h"
#include "report/machine.h"

namespace nvpe {

// An error or a warning.
struct ReportedFinding {
  std::string id;  // text, because a later release may add ids
  Severity severity = Severity::error;
  Message summary{};
  Who who = Who::user;
  bool can_be_repaired = true;
};

struct Ownership {
  bool is_shared = false;            // it is in no profile, and an admin owns it or it is under a root
  bool is_named = false;             // it is under a path that was given to `report`
  std::optional<Writers> writers{};  // of a shared one

  // A user's own environment is listed, but does not make the machine need attention.
  bool affects_verdict() const { return is_shared || is_named; }
};

struct EnvironmentHealth {
  std::string path;
  std::string kind{};
  std::string owner{};
  std::string python{};
  std::vector<FrameworkBuild> frameworks{};
  Ownership ownership{};
  std::uint64_t saved_bytes = 0;
  std::uint64_t writable_bytes = 0;
  std::uint64_t skipped_bytes =
      0;  // the part of `writable_bytes` that is busy, or that a setting or a hold keeps writable
  std::uint64_t failed_files = 0;  // including the invalid ones
  std::vector<ReportedFinding> findings{};
  Messages unchecked{};
  bool lacks_code_for_own_gpu = false;  // by its files, which need not belong to a framework
  // For the GPU that was given to `report --merge`.
  std::optional<bool> has_code_for_gpu{};
  Message why_no_code{};

  std::vector<std::string> finding_ids() const;
  std::uint64_t unpatched_bytes() const { return writable_bytes - std::min(writable_bytes, skipped_bytes); }
  // Warnings are not problems. The messages do not name the environment.
  Verdict verdict() const;
};

struct MachineHealth {
  std::string host;
  std::string file{};
  std::string time{};  // in UTC; empty in a report from release 1.0
  std::vector<Gpu> gpus{};
  MachineDescription description{};
  MachinePast past{};
  Messages problems{};
  std::vector<EnvironmentHealth> environments{};
  HealthProblems faults{};  // the machine's own
  bool has_failed = false;  // the file holds an error in place of a report
  bool is_service_down = false;
  bool is_stale = false;
  HealthProblems warnings{};            // about the machine; they do not affect the verdict
  bool predates_health_checks = false;  // a release before 3.0.0 wrote it

  std::vector<std::string> gpu_names() const;
  bool has_fault(HealthId id) const;
  // An earlier release reports a dead driver just as it does a machine without a card. That matters where CUDA is used.
  bool may_hide_a_dead_driver() const;
  // One for each kind of error in each shared environment, and for each that could not be checked.
  HealthProblems environment_problems() const;
  // What `status` shows: the faults, and then those.
  HealthProblems health() const;
  // The machine's, and one for each shared environment whose framework cannot use the machine's GPU.
  HealthProblems all_warnings() const;
  HealthProblems health_and_warnings() const;
  // Only those that concern no environment and are no fault.
  Messages own_problems() const;
  // Only for those that affect the verdict.
  Verdict verdict_on_environments() const;
  Verdict verdict() const;
  // For JSON and CSV, where `problems` also shows that a report is incomplete.
  std::vector<std::string> problem_texts() const;
  bool needs_attention() const { return !verdict().is_healthy(); }
};

// The closing line of `report`, and the headline of its page.
Message verdict_sentence(const Verdict& verdict);

}  // namespace nvpe
