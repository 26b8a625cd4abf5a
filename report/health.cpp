#include "report/health.h"

#include <algorithm>

#include "core/base/text.h"

namespace nvpe {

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
  if (writable_bytes > 0)
    verdict.problems.push_back(tr("{size} of GPU code is still writable.", {{"size", human_size(writable_bytes)}}));
  if (failed_files > 0) {
    verdict.problems.push_back(tr_count("nvpe could not read or patch {count} file.",
                                        "nvpe could not read or patch {count} files.", failed_files));
  }
  return verdict;
}

Messages MachineHealth::own_problems() const {
  Messages all = problems;
  if (description.lacks_page_file())
    all.push_back(tr("The machine has no page file, so programs cannot commit more memory than it has RAM."));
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
  Verdict verdict{own_problems()};
  if (is_stale) verdict.unchecked.push_back(tr("The report is more than a week old."));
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
