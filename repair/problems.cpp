#include "repair/problems.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "diagnose/confirm/guesses.h"
#include "diagnose/doctor/checks.h"
#include "python/catalog/nvidia.h"

namespace nvpe::repair {
namespace {

bool is_doctors_fix(const Finding& finding) {
  return finding.id == FindingId::writable_fatbin || finding.id == FindingId::jit_stale_lock;
}

bool is_only_for_a_gpu(const PackageRequest& request) {
  return std::ranges::any_of(request.wanted, is_nvidia_package) ||
         std::ranges::any_of(request.conda_wanted, is_nvidia_package);
}

Goal goal_of(const PackageRequest& request, const Finding& finding) {
  Goal goal{request};
  // A guess answers the import's error, which the finding may not explain.
  const Message& reason =
      request.is_guess && !finding.failed_imports.empty() ? finding.evidence.front() : finding.summary;
  for (const auto* names : {&request.wanted, &request.reinstall, &request.remove, &request.conda_wanted}) {
    for (const std::string& name : *names) goal.reasons.emplace(name_in_requirement(name), reason);
  }
  return goal;
}

std::vector<Goal> goals_of(const Finding& finding) {
  std::vector<Goal> goals;
  for (const PackageRequest& request : finding.package_requests()) goals.push_back(goal_of(request, finding));
  for (const AddDllFolder& add : actions_of_kind<AddDllFolder>(finding.actions)) {
    if (goals.empty() || goals.front().request.is_guess) goals.emplace(goals.begin());
    add_once(goals.front().dll_folders, add.folder);
  }
  return goals;
}

// One attempt often fixes them all.
Alternatives all_at_once(const std::vector<Alternatives>& sure) {
  Goal firsts;
  Goal lasts;
  for (const Alternatives& alternatives : sure) {
    firsts = combined(std::move(firsts), alternatives.front());
    lasts = combined(std::move(lasts), alternatives.back());
  }
  return firsts == lasts ? Alternatives{firsts} : Alternatives{firsts, lasts};
}

std::vector<Alternatives> goals_of_severity(const Findings& findings, Severity severity, bool has_gpu) {
  std::vector<Alternatives> sure;
  std::vector<Alternatives> guesses;
  for (const Finding& finding : findings) {
    if (finding.severity != severity) continue;
    Alternatives alternatives;
    for (const Goal& goal : goals_of(finding)) {
      if (!has_gpu && is_only_for_a_gpu(goal.request)) continue;
      if (!goal.request.is_guess) alternatives.push_back(goal);
      // A failed import is only a warning if it ran out of time, which is no reason to suspect a version.
      if (goal.request.is_guess && severity == Severity::error) add_once(guesses, {goal});
    }
    if (!alternatives.empty()) add_once(sure, alternatives);
  }
  if (sure.size() > 1) sure.insert(sure.begin(), all_at_once(sure));
  add_all(sure, std::move(guesses));
  return sure;
}

}  // namespace

std::string import_key(const std::string& package) { return "import " + package; }

Problems problems_in(const Finding& finding) {
  Problems problems;
  if (!finding.is_problem() || is_doctors_fix(finding)) return problems;
  // The evidence starts with the error of each failed import.
  for (std::size_t index = 0; index < finding.failed_imports.size(); ++index)
    problems[import_key(finding.failed_imports[index])] = {finding.severity, folded(finding.evidence[index].english())};
  if (problems.empty()) problems[finding.identity()] = {finding.severity, "", goals_of(finding)};
  return problems;
}

std::vector<Alternatives> goals_for(const Findings& findings, bool has_gpu) {
  std::vector<Alternatives> all = goals_of_severity(findings, Severity::error, has_gpu);
  add_all(all, goals_of_severity(findings, Severity::warning, has_gpu));
  return all;
}

std::optional<Goal> older_than_tried(const Goal& tried, const Plan& plan) {
  const std::vector<std::string>& wanted = tried.request.wanted;
  const PackageChange* moved = wanted.empty() ? nullptr : plan.change_of(name_in_requirement(wanted.front()));
  const std::optional<PackageRequest> older = moved != nullptr ? further_back(tried.request, moved->to) : std::nullopt;
  return older ? std::optional(Goal{*older, {}, tried.reasons}) : std::nullopt;
}

OwnFixes own_fixes_for(const CheckContext& context) {
  OwnFixes fixes{{}, stale_locks(context)};
  for (const Library& library : context.examined.libraries) {
    if (library.outcome.state == State::needs_patch && !library.is_outside) fixes.libraries.push_back(library.path);
  }
  return fixes;
}

}  // namespace nvpe::repair
