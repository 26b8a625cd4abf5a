#include "diagnose/finding.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/shell.h"

namespace nvpe {

std::string Finding::identity() const {
  std::string key(kFindingIds.name(id));
  for (const std::string& name : subjects.packages.empty() ? subjects.modules : subjects.packages) key += ' ' + name;
  return subjects.detail.empty() ? key : key + ' ' + subjects.detail;
}

Messages Finding::advice() const {
  Messages lines = advice_for(actions);
  add_all(lines, further_advice);
  return lines;
}

std::vector<PackageRequest> Finding::package_requests() const {
  PackageRequest advised;
  for (const ChangePackages& change : actions_of_kind<ChangePackages>(actions)) {
    if (change.is_for_repair) advised.add(change.request);
  }
  std::vector<PackageRequest> requests;
  if (!advised.is_empty()) requests.push_back(std::move(advised));
  for (const PackageRequest& alternative : alternatives) add_once(requests, alternative);
  return requests;
}

bool Finding::can_be_repaired() const {
  const auto changes_files = [](const Action& action) {
    return std::holds_alternative<AddDllFolder>(action) || std::holds_alternative<Patch>(action) ||
           std::holds_alternative<RemoveLock>(action);
  };
  return !package_requests().empty() || std::ranges::any_of(actions, changes_files);
}

Message repair_command(const std::string& environment, std::optional<Capability> gpu) {
  return shell_command("nvpectl repair " + as_argument(environment) + (gpu ? " --gpu " + capability_text(*gpu) : ""));
}

void recommend_repair(Finding& finding, const std::string& environment, std::optional<Capability> gpu) {
  if (!finding.is_problem() || !finding.can_be_repaired()) return;
  Messages by_hand{tr("Or do it by hand:")};
  add_all(by_hand, finding.advice());
  finding.further_advice = std::move(by_hand);
  finding.actions = {tr("Let nvpe fix it. It asks first, checks the result, and can undo the change: {command}",
                        {{"command", repair_command(environment, gpu)}})};
}

}  // namespace nvpe
