#include "report/health.h"

#include <algorithm>

#include "core/base/shell.h"
#include "core/base/text.h"
#include "report/report.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostProblems = 200;

Message advice_to_ask_doctor() { return tr("This command shows the cause and the next step:"); }

HealthProblem problem_in(const EnvironmentHealth& environment, std::string_view id, const Message& summary,
                         const Message& fix) {
  constexpr std::size_t kLongestSummary = 1000;
  return {.id = std::string(id),
          .summary = shortened(summary.english(), kLongestSummary),
          .fix = fix.english(),
          .command = "nvpectl doctor " + as_argument(environment.path),
          .environment = environment.path};
}

}  // namespace

std::vector<std::string> EnvironmentHealth::finding_ids() const {
  std::vector<std::string> ids;
  std::ranges::transform(findings, std::back_inserter(ids), &ReportedFinding::id);
  return ids;
}

Verdict EnvironmentHealth::verdict() const {
  Verdict verdict{.unchecked = unchecked};
  for (const ReportedFinding& finding : findings) {
    if (finding.severity == Severity::error) verdict.problems.push_back(finding.summary);
  }
  if (lacks_code_for_own_gpu && verdict.problems.empty())
    verdict.problems.push_back(tr("A library has no code for the GPU."));
  if (has_code_for_gpu == false)
    verdict.problems.push_back(tr("It has no code for the GPU given with --gpu: {reason}.", {{"reason", why_no_code}}));
  if (unpatched_bytes() > 0)
    verdict.problems.push_back(tr("{size} of GPU code is still writable.", {{"size", human_size(unpatched_bytes())}}));
  if (failed_files > 0) {
    verdict.problems.push_back(tr_count("nvpe could not read or patch {count} file.",
                                        "nvpe could not read or patch {count} files.", failed_files));
  }
  return verdict;
}

std::vector<std::string> MachineHealth::gpu_names() const {
  std::vector<std::string> names;
  std::ranges::transform(gpus, std::back_inserter(names), &Gpu::name);
  return names;
}

bool MachineHealth::has_fault(HealthId id) const {
  return std::ranges::any_of(faults, [&](const HealthProblem& fault) { return fault.is(id); });
}

bool MachineHealth::may_hide_a_dead_driver() const {
  const auto uses_cuda = [](const EnvironmentHealth& environment) {
    return !std::ranges::all_of(environment.frameworks, &std::string::empty, &FrameworkBuild::cuda);
  };
  return predates_health_checks && gpus.empty() && std::ranges::any_of(environments, uses_cuda);
}

HealthProblems MachineHealth::environment_problems() const {
  HealthProblems found;
  for (const EnvironmentHealth& environment : environments) {
    if (!environment.ownership.is_shared || environment.path == kElsewhere) continue;
    std::set<std::string> ids;
    const auto add = [&](std::string_view id, const Message& summary, const Message& fix) {
      if (found.size() < kMostProblems && ids.emplace(id).second)
        found.push_back(problem_in(environment, id, summary, fix));
    };
    const Message ask_doctor = advice_to_ask_doctor();
    for (const ReportedFinding& finding : environment.findings) {
      if (finding.severity == Severity::error) add(finding.id, finding.summary, ask_doctor);
    }
    if (environment.lacks_code_for_own_gpu)
      add(enum_name(FindingId::no_kernel_image), tr("A library has no code for the GPU."), ask_doctor);
    if (!environment.unchecked.empty()) {
      add(enum_name(HealthId::not_checked), environment.unchecked.front(),
          tr("If no course uses this environment, add it to the setting exclude. To check it yourself:"));
    }
  }
  return found;
}

HealthProblems MachineHealth::health() const {
  HealthProblems all = faults;
  add_all(all, environment_problems());
  return all;
}

HealthProblems MachineHealth::all_warnings() const {
  const auto leaves_gpu_unused = [](const ReportedFinding& finding) {
    const std::optional<FindingId> id = kFindingIds.find(finding.id);
    return finding.severity == Severity::warning &&
           (id == FindingId::cpu_only_build || id == FindingId::unsupported_on_windows);
  };
  HealthProblems all = warnings;
  for (const EnvironmentHealth& environment : environments) {
    const auto finding = std::ranges::find_if(environment.findings, leaves_gpu_unused);
    if (!environment.ownership.is_shared || finding == environment.findings.end() || all.size() >= kMostProblems)
      continue;
    all.push_back(problem_in(environment, finding->id, finding->summary, advice_to_ask_doctor()));
    all.back().is_error = false;
  }
  return all;
}

HealthProblems MachineHealth::health_and_warnings() const {
  HealthProblems all = health();
  add_all(all, all_warnings());
  return all;
}

Messages MachineHealth::own_problems() const {
  Messages all = problems;
  if (past.ran_out_of_commit_recently())
    all.push_back(tr("The machine reached its commit limit in the week of the report or the week before."));
  return all;
}

Verdict MachineHealth::verdict_on_environments() const {
  Verdict verdict;
  for (const EnvironmentHealth& environment : environments) {
    if (!environment.ownership.affects_verdict()) continue;
    Verdict own = environment.verdict();
    for (Messages* messages : {&own.problems, &own.unchecked}) {
      for (Message& message : *messages)
        message = tr("{subject}: {detail}", {{"subject", environment.path}, {"detail", message}});
    }
    verdict.add(std::move(own));
  }
  return verdict;
}

Verdict MachineHealth::verdict() const {
  Verdict verdict;
  std::ranges::transform(faults, std::back_inserter(verdict.problems), &HealthProblem::description);
  add_all(verdict.problems, own_problems());
  if (is_stale) verdict.unchecked.push_back(tr("The report is more than a week old."));
  if (may_hide_a_dead_driver())
    verdict.unchecked.push_back(tr("The report lists no GPU, and does not say whether the driver is at fault."));
  verdict.add(verdict_on_environments());
  return verdict;
}

std::vector<std::string> MachineHealth::problem_texts() const {
  Messages all = problems;
  add_all(all, verdict_on_environments().unchecked);
  return texts_of(all, Language::english);
}

Message verdict_sentence(const Verdict& verdict) {
  switch (verdict.result()) {
    case Verdict::Result::has_problems: return tr("Problems were found that need attention.");
    case Verdict::Result::incomplete:
      return tr("Some checks could not be completed, so problems may have been missed.");
    case Verdict::Result::healthy: break;
  }
  return tr("Nothing needs attention.");
}

}  // namespace nvpe
