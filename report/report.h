// One machine's environments, with doctor's diagnosis of each.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/base/path_key.h"
#include "protocol/replies.h"
#include "report/health.h"

namespace nvpe {

// The path of the entry for files that are in no environment.
constexpr std::string_view kElsewhere = tr_later("Elsewhere").english;

// GPU code that a framework would load, saved so that the report can later be checked against other GPUs.
struct CodeInUse {
  std::string file;  // the name only
  GpuCode code;
};

enum class GpuStatus { not_applicable, runs, not_checked, cpu_only, has_problems, no_code };

struct ReportedEnvironment {
  EnvironmentSummary summary;
  Ownership ownership{};
  std::vector<FileStatus> files{};  // those with GPU code or a problem
  std::string python{};
  std::vector<FrameworkBuild> frameworks{};
  Diagnosis diagnosis{};
  std::vector<CodeInUse> code{};
  PathSet unused_libraries{};  // no framework in the environment would load these
  Messages unchecked{};
  std::uint64_t skipped_bytes = 0;

  GpuVerdict gpu_verdict_on(const FileStatus& file, const std::vector<Gpu>& gpus) const;
  GpuStatus gpu_status() const;
  // Errors and warnings, except writable GPU code, which `summary` already has.
  std::vector<const Finding*> problem_findings() const;
};

struct Report {
  std::string host;
  std::chrono::sys_seconds time{};
  std::string subject{};  // the host, or the paths that were given
  std::vector<Gpu> gpus{};
  MachineDescription machine{};
  MachinePast past{};
  Messages problems{};
  std::vector<ReportedEnvironment> environments{};  // the largest first
  HealthProblems faults{};
  HealthProblems warnings{};

  // Whether writable GPU code in such a file leaves an admin nothing to do. `status` has the same rule.
  bool leaves_alone(const Outcome& outcome) const;
};

MachineHealth health_of(const Report& report);
nlohmann::ordered_json report_json(const Report& report);

// "torch 2.1.0, CUDA 11.8"
Message build_title(const FrameworkBuild& build);
Message build_titles(const std::vector<FrameworkBuild>& builds);

}  // namespace nvpe
