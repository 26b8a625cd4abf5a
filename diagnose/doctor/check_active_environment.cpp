// Whether `python` would start the environment that has the framework.
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"
#include "diagnose/doctor/checks.h"
#include "python/installed/known_environments.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

Findings look_for_frameworks_elsewhere(const CheckContext& context) {
  const std::string& own = context.examined.environment.path;
  // An environment that somebody made on purpose may well do without one.
  const bool is_default = exists(context.disk, join_path(own, "envs")) ||
                          exists(context.disk, join_path(own, "condabin")) ||
                          (!context.named_by_user && !activated_environment(context.machine));
  Finding finding{FindingId::wrong_environment,
                  is_default ? Severity::warning : Severity::info,
                  tr("{environment} has no GPU framework, but another environment has one.", {{"environment", own}}),
                  {},
                  {tr("Activate the environment that has the framework:")}};
  std::vector<std::string> others = paths_matching(context.disk, join_path(own, "envs/*"));
  add_all(others, known_environments(context.disk, context.machine));
  PathSet seen;
  for (const std::string& other : others) {
    if (!seen.insert(other).second) continue;
    const std::vector<Framework> frameworks = frameworks_in(context.disk, context.machine, {other});
    if (frameworks.empty()) continue;
    finding.evidence.push_back(
        tr("{framework} is in {folder}.", {{"framework", frameworks.front().title()}, {"folder", other}}));
    finding.actions.emplace_back(EnvironmentCommand{activation_line(context.disk, other)});
  }
  return finding.evidence.empty() ? Findings{} : Findings{finding};
}

}  // namespace

CheckOutcome check_active_environment(const CheckContext& context) {
  if (!context.machine.is_users_shell) return kDoesNotApply;
  if (context.examined.frameworks.empty()) {
    Findings findings = look_for_frameworks_elsewhere(context);
    return findings.empty() ? kDoesNotApply : CheckOutcome{std::move(findings)};
  }
  const std::string& own = context.examined.environment.path;
  const auto first = environment_on_path(context.disk, context.machine);
  if (!first) return kDoesNotApply;
  if (equal_folded(*first, own)) return {};
  const bool is_activated = equal_folded(activated_environment(context.machine).value_or(""), own);
  const Framework& framework = context.examined.frameworks.front();
  return {.findings = {{FindingId::wrong_environment,
                        is_activated ? Severity::warning : Severity::info,
                        tr("In this shell, `python` starts a different environment."),
                        {tr("The first python.exe on PATH belongs to {environment}.", {{"environment", *first}}),
                         tr("{framework} is in {folder}.",
                            {{"framework", framework.profile->title}, {"folder", framework.folder}})},
                        {tr("Activate the environment that has the framework:"),
                         EnvironmentCommand{activation_line(context.disk, own)}}}},
          .applies = is_activated};
}

}  // namespace nvpe
