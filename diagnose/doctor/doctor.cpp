#include "diagnose/doctor/doctor.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "diagnose/doctor/checks.h"
#include "python/project/setup_marks.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostFindingsEach = 50;

struct TitledCheck {
  Translatable title;
  CheckOutcome (*run)(const CheckContext&);
};

constexpr std::array<TitledCheck, 17> kChecks{{
    {tr_later("Python is present"), check_python},
    {tr_later("This shell starts this environment"), check_active_environment},
    {tr_later("Packages are built for this Python"), check_wheel_tags},
    {tr_later("Package files are intact"), check_records},
    {tr_later("Package versions are compatible"), check_versions},
    {tr_later("The project's requirements are installed"), check_project},
    {tr_later("No package shadows or conflicts with another"), check_clashes},
    {tr_later("Modules find their DLLs"), check_imports},
    {tr_later("Frameworks are built for a GPU"), check_gpu_build},
    {tr_later("CUDA variables point to a toolkit"), check_cuda_variables},
    {tr_later("CUDA libraries are found"), check_cuda_libraries},
    {tr_later("The driver is new enough"), check_driver},
    {tr_later("There is code for this GPU"), check_gpu_code},
    {tr_later("No memory is wasted, and there is enough for workers"), check_commit},
    {tr_later("Earlier builds of extensions finished"), check_jit_cache},
    {tr_later("Extensions can be built"), check_toolchain},
    {tr_later("No leftover files"), check_leftovers},
}};

CheckOutcome outcome_of(const TitledCheck& check, const CheckContext& context, Diagnosis& diagnosis) {
  try {
    return check.run(context);
  } catch (const std::exception& error) {
    diagnosis.is_complete = false;
    return {.not_checked = tr("A check could not run: {cause}.", {{"cause", error.what()}})};
  }
}

// Made-up files must not make a report of any size.
template <class Line>
void shorten_lines(std::vector<Line>& lines) {
  constexpr std::size_t kMostLines = 50;
  if (lines.size() <= kMostLines) return;
  const std::size_t more = lines.size() - kMostLines;
  lines.resize(kMostLines);
  lines.push_back(tr("And {count} more.", {{"count", more}}));
}

void sort_by_severity(Findings& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) { return display_rank(finding.severity); });
}

void shorten(Findings& findings) {
  for (Finding& finding : findings) {
    shorten_lines(finding.evidence);
    shorten_lines(finding.actions);
  }
  if (findings.size() <= kMostFindingsEach) return;
  const std::size_t more = findings.size() - kMostFindingsEach;
  sort_by_severity(findings);
  findings.resize(kMostFindingsEach);
  findings.back().actions.emplace_back(tr_count("Then run nvpectl doctor again: this check has {count} more finding.",
                                                "Then run nvpectl doctor again: this check has {count} more findings.",
                                                more));
}

// Its python.exe, its activation scripts and its packages' installers are all its owner's code.
void add_owner_warning(Finding& finding) {
  if (std::ranges::any_of(finding.actions, runs_environments_code))
    finding.actions.emplace_back(
        tr("Do not run these commands as an administrator if a user can change the environment, because they run its "
           "code. Use the account that created the environment."));
}

CheckResult result_of(const CheckOutcome& outcome) {
  if (std::ranges::any_of(outcome.findings, &Finding::is_problem)) return CheckResult::fail;
  return outcome.not_checked.empty() ? CheckResult::pass : CheckResult::not_checked;
}

}  // namespace

bool Diagnosis::has_problem() const { return std::ranges::any_of(findings, &Finding::is_problem); }

Verdict Diagnosis::verdict() const {
  Verdict verdict;
  for (const Finding& finding : findings) {
    if (finding.is_problem()) verdict.problems.push_back(finding.summary);
  }
  if (!is_complete || may_hide_a_problem)
    verdict.unchecked.push_back(tr("This environment could not be checked in full."));
  return verdict;
}

Diagnosis diagnose(const CheckContext& context) {
  Diagnosis diagnosis;
  for (const TitledCheck& check : kChecks) {
    CheckOutcome outcome = outcome_of(check, context, diagnosis);
    if (outcome.applies) diagnosis.checks.push_back({tr(check.title), result_of(outcome), outcome.not_checked});
    diagnosis.may_hide_a_problem = diagnosis.may_hide_a_problem || outcome.may_hide_a_problem;
    shorten(outcome.findings);
    if (context.machine.is_elevated || !context.machine.is_users_shell) {
      for (Finding& finding : outcome.findings) add_owner_warning(finding);
    }
    add_all(diagnosis.findings, std::move(outcome.findings));
  }
  sort_by_severity(diagnosis.findings);
  return diagnosis;
}

void add_unfinished_setup(const CheckContext& context, Diagnosis& diagnosis) {
  const std::string& environment = context.examined.environment.path;
  if (!is_unfinished(context.disk, environment)) return;
  Finding finding{
      FindingId::setup_unfinished,
      Severity::warning,
      tr("nvpectl setup has not finished this environment."),
      {tr("{path} marks a setup that failed, was interrupted or is still running.",
          {{"path", join_path(environment, kUnfinishedMarker)}})},
      {tr("Run the same nvpectl setup command again, with the same options. It resumes, or shows why it fails.")}};
  diagnosis.findings.insert(diagnosis.findings.begin(), std::move(finding));
  sort_by_severity(diagnosis.findings);
}

}  // namespace nvpe
