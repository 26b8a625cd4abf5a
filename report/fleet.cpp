#include "report/fleet.h"

#include <algorithm>

namespace nvpe {

std::vector<std::string> Fleet::hosts() const {
  std::vector<std::string> names;
  std::ranges::transform(machines, std::back_inserter(names), &MachineHealth::host);
  return names;
}

Verdict Fleet::verdict() const {
  std::vector<std::string> with_problems;
  std::vector<std::string> incomplete;
  for (const MachineHealth& machine : machines) {
    const Verdict::Result result = machine.verdict().result();
    if (result == Verdict::Result::has_problems) with_problems.push_back(machine.host);
    if (result == Verdict::Result::incomplete) incomplete.push_back(machine.host);
  }
  Verdict verdict;
  if (!with_problems.empty()) {
    verdict.problems.push_back(tr_count("{count} machine has problems: {hosts}.",
                                        "{count} machines have problems: {hosts}.", with_problems.size(),
                                        {{"hosts", some_of(with_problems)}}));
  }
  if (!incomplete.empty()) {
    verdict.unchecked.push_back(tr_count("{count} machine has an old or incomplete report: {hosts}.",
                                         "{count} machines have an old or incomplete report: {hosts}.",
                                         incomplete.size(), {{"hosts", some_of(incomplete)}}));
  }
  if (const std::vector<std::string> names = missing_names(); !names.empty()) {
    verdict.unchecked.push_back(tr_count("{count} machine has no report: {hosts}.",
                                         "{count} machines have no report: {hosts}.", names.size(),
                                         {{"hosts", some_of(names)}}));
  }
  if (!skipped.empty())
    verdict.unchecked.push_back(tr_count("{count} file was skipped.", "{count} files were skipped.", skipped.size()));
  return verdict;
}

}  // namespace nvpe
