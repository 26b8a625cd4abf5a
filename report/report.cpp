#include "report/report.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/version.h"
#include "protocol/json.h"

namespace nvpe {
namespace {

std::vector<std::string> files_without_gpu_code(const ReportedEnvironment& entry, const std::vector<Gpu>& gpus) {
  std::vector<std::string> paths;
  for (const FileStatus& file : entry.files) {
    if (entry.gpu_verdict_on(file, gpus) == GpuVerdict::fails) paths.push_back(file.path);
  }
  return paths;
}

EnvironmentHealth environment_health(const ReportedEnvironment& entry, const std::vector<Gpu>& gpus) {
  const EnvironmentSummary& summary = entry.summary;
  EnvironmentHealth health{.path = summary.environment.path,
                           .kind = std::string(kEnvironmentKinds.name(summary.environment.kind)),
                           .owner = summary.owner,
                           .python = entry.python,
                           .frameworks = entry.frameworks,
                           .ownership = entry.ownership,
                           .saved_bytes = summary.saved_bytes,
                           .writable_bytes = summary.writable_bytes,
                           .skipped_bytes = entry.skipped_bytes,
                           .failed_files = summary.counts.of(State::failed) + summary.counts.of(State::invalid),
                           .unchecked = entry.unchecked,
                           .lacks_code_for_own_gpu = !files_without_gpu_code(entry, gpus).empty()};
  for (const Finding* finding : entry.problem_findings()) {
    health.findings.push_back({std::string(kFindingIds.name(finding->id)), finding->severity, finding->summary,
                               finding->who, finding->can_be_repaired()});
  }
  return health;
}

Json environment_json(const ReportedEnvironment& entry, const std::vector<Gpu>& gpus) {
  const EnvironmentHealth health = environment_health(entry, gpus);
  Json code = Json::array();
  for (const CodeInUse& library : entry.code)
    code.push_back({{"file", library.file}, {"containers", json_of(library.code)}});
  Json findings = findings_json(entry.diagnosis.findings);
  for (std::size_t i = 0; i < findings.size(); ++i)
    findings[i]["repairable"] = entry.diagnosis.findings[i].can_be_repaired();
  return {{"path", health.path},
          {"kind", health.kind},
          {"owner", or_null(health.owner)},
          {"shared", health.ownership.is_shared},
          {"named", health.ownership.is_named},
          {"saved_bytes", health.saved_bytes},
          {"writable_bytes", health.writable_bytes},
          {"failed_files", health.failed_files},
          {"without_gpu_code", files_without_gpu_code(entry, gpus)},
          {"python", or_null(health.python)},
          {"frameworks", frameworks_json(health.frameworks)},
          {"findings", std::move(findings)},
          {"checks", checks_json(entry.diagnosis.checks)},
          {"unchecked", texts_of(health.unchecked, Language::english)},
          {"gpu_code", std::move(code)},
          {"skipped_bytes", health.skipped_bytes},
          {"writers", health.ownership.writers ? Json(enum_name(*health.ownership.writers)) : Json()}};
}

}  // namespace

std::vector<const Finding*> ReportedEnvironment::problem_findings() const {
  std::vector<const Finding*> found;
  for (const Finding& finding : diagnosis.findings) {
    if (finding.is_problem() && finding.id != FindingId::writable_fatbin) found.push_back(&finding);
  }
  return found;
}

GpuVerdict ReportedEnvironment::gpu_verdict_on(const FileStatus& file, const std::vector<Gpu>& gpus) const {
  if (summary.environment.kind == EnvironmentKind::cache || unused_libraries.contains(file.path))
    return GpuVerdict::not_judged;
  const GpuLibrary library = file.outcome.as_gpu_library(file.path);
  const bool is_examined = !diagnosis.checks.empty();
  return (is_examined ? judge_library(library, gpus) : judge_unexamined(library, gpus)).verdict;
}

GpuStatus ReportedEnvironment::gpu_status() const {
  const std::vector<const Finding*> findings = problem_findings();
  const auto lacks_code = [](const Finding* finding) { return finding->id == FindingId::no_kernel_image; };
  const auto is_for_cpu = [](const Finding* finding) {
    return finding->id == FindingId::cpu_only_build ||
           (finding->id == FindingId::unsupported_on_windows && finding->severity == Severity::warning);
  };
  if (std::ranges::any_of(findings, lacks_code)) return GpuStatus::no_code;
  if (!findings.empty())
    return std::ranges::all_of(findings, is_for_cpu) ? GpuStatus::cpu_only : GpuStatus::has_problems;
  if (!unchecked.empty() || summary.counts.of(State::failed) > 0) return GpuStatus::not_checked;
  const bool is_judged = summary.gpu_verdict != GpuVerdict::not_judged && !diagnosis.checks.empty();
  return is_judged ? GpuStatus::runs : GpuStatus::not_applicable;
}

// A busy file is patched once it is closed, and an admin has chosen restore mode.
bool Report::leaves_alone(const Outcome& outcome) const {
  return outcome.state == State::skipped || outcome.state == State::pending ||
         (outcome.state == State::needs_patch && machine.mode == Mode::restore);
}

MachineHealth health_of(const Report& report) {
  MachineHealth health{.host = report.host,
                       .time = iso_time(report.time),
                       .gpus = report.gpus,
                       .description = report.machine,
                       .past = report.past,
                       .problems = report.problems,
                       .faults = report.faults,
                       .warnings = report.warnings};
  for (const ReportedEnvironment& entry : report.environments)
    health.environments.push_back(environment_health(entry, report.gpus));
  return health;
}

Json report_json(const Report& report) {
  const InLanguage english(Language::english);
  Json environments = Json::array();
  for (const ReportedEnvironment& entry : report.environments)
    environments.push_back(environment_json(entry, report.gpus));
  // Sorted by path, so that two reports can be compared.
  std::ranges::sort(environments.get_ref<Json::array_t&>(), {},
                    [](const Json& entry) { return folded(entry.at("path").get<std::string>()); });
  const MachineHealth health = health_of(report);
  return {{"host", report.host},
          {"time", iso_time(report.time)},
          {"version", kVersion},
          {"gpus", json_of(report.gpus)},
          {"machine", machine_json(report.machine)},
          {"first_patch", first_patch_json(report.past)},
          {"weeks", weeks_json(report.past)},
          {"problems", health.problem_texts()},
          {"health", json_of(health.health_and_warnings())},
          {"environments", std::move(environments)}};
}

Message build_title(const FrameworkBuild& build) {
  const std::string title = build.version.empty() ? build.name : formatted("{} {}", build.name, build.version);
  return build.cuda.empty() ? tr("{framework}, no CUDA", {{"framework", title}})
                            : tr("{framework}, CUDA {version}", {{"framework", title}, {"version", build.cuda}});
}

Message build_titles(const std::vector<FrameworkBuild>& builds) {
  Messages titles;
  std::ranges::transform(builds, std::back_inserter(titles), build_title);
  return joined(titles, verbatim("; "));
}

}  // namespace nvpe
