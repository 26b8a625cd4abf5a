#include "cli/report/report.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/version.h"
#include "protocol/json.h"

namespace nvpe::cli {
namespace {

Json reported_json(const Report& report, const ReportedEnvironment& entry) {
  std::vector<std::string> without_code;
  for (const FileStatus& file : entry.files) {
    if (entry.verdict_on(file, report.gpus) == GpuVerdict::fails) without_code.push_back(file.path);
  }
  const DoctorsView& examination = entry.examination;
  Json code = Json::array();
  for (const CodeInUse& library : examination.code)
    code.push_back({{"file", library.file}, {"containers", json_of(library.code)}});
  return {{"path", entry.summary.environment.path},
          {"kind", kEnvironmentKinds.name(entry.summary.environment.kind)},
          {"owner", or_null(entry.summary.owner)},
          {"saved_bytes", entry.summary.saved_bytes},
          {"writable_bytes", entry.summary.writable_bytes},
          {"failed_files", entry.summary.counts.of(State::failed) + entry.summary.counts.of(State::invalid)},
          {"without_gpu_code", without_code},
          {"python", or_null(examination.python)},
          {"frameworks", frameworks_json(examination.frameworks)},
          {"findings", findings_json(examination.diagnosis.findings)},
          {"checks", checks_json(examination.diagnosis.checks)},
          {"gpu_code", code}};
}

}  // namespace

std::vector<const Finding*> ReportedEnvironment::faults() const {
  std::vector<const Finding*> faults;
  const bool is_translated = language() != Language::english && !examination.translated.empty();
  for (const Finding& finding : is_translated ? examination.translated : examination.diagnosis.findings) {
    if (finding.is_problem() && finding.id != FindingId::writable_fatbin) faults.push_back(&finding);
  }
  return faults;
}

GpuVerdict ReportedEnvironment::verdict_on(const FileStatus& file, const std::vector<Gpu>& gpus) const {
  if (summary.environment.kind == EnvironmentKind::cache || examination.unused_libraries.contains(file.path))
    return GpuVerdict::not_judged;
  const GpuLibrary library = file.outcome.as_gpu_library(file.path);
  const bool is_examined = !examination.diagnosis.checks.empty();
  return (is_examined ? judge_library(library, gpus) : judge_unexamined(library, gpus)).verdict;
}

Standing ReportedEnvironment::standing() const {
  const std::vector<const Finding*> all = faults();
  const auto is_for_cpu = [](const Finding* fault) {
    return fault->id == FindingId::cpu_only_build ||
           (fault->id == FindingId::unsupported_on_windows && fault->severity == Severity::warning);
  };
  if (std::ranges::any_of(all, [](const Finding* fault) { return fault->id == FindingId::no_kernel_image; }))
    return Standing::no_code;
  if (!all.empty()) return std::ranges::all_of(all, is_for_cpu) ? Standing::cpu_only : Standing::fails;
  if (!examination.diagnosis.is_complete) return Standing::not_checked;
  if (summary.gpu_verdict == GpuVerdict::not_judged || examination.diagnosis.checks.empty())
    return Standing::not_judged;
  return examination.diagnosis.may_hide_a_problem ? Standing::not_checked : Standing::runs;
}

Json report_json(const Report& report) {
  Json environments = Json::array();
  for (const ReportedEnvironment& entry : report.environments) environments.push_back(reported_json(report, entry));
  // By path, so that two reports can be compared.
  std::ranges::sort(environments.get_ref<Json::array_t&>(), {},
                    [](const Json& entry) { return folded(entry.at("path").get<std::string>()); });
  return {{"host", report.host},
          {"time", report.time},
          {"version", kVersion},
          {"gpus", json_of(report.gpus)},
          {"machine", machine_json(report.machine)},
          {"first_patch", first_patch_json(report.past)},
          {"weeks", weeks_json(report.past)},
          {"problems", texts_of(report.problems)},
          {"environments", std::move(environments)}};
}

std::string build_text(const FrameworkBuild& build) {
  const std::string title = build.version.empty() ? build.name : formatted("{} {}", build.name, build.version);
  return build.cuda.empty() ? tr("{framework}, no CUDA", {{"framework", title}})
                            : tr("{framework}, CUDA {version}", {{"framework", title}, {"version", build.cuda}});
}

std::string builds_text(const std::vector<FrameworkBuild>& builds) {
  std::vector<std::string> texts;
  std::ranges::transform(builds, std::back_inserter(texts), build_text);
  return joined(texts, "; ");
}

}  // namespace nvpe::cli
