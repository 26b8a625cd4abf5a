#include <algorithm>

#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/doctor/checks.h"
#include "python/installed/lookup.h"

namespace nvpe {

CheckOutcome check_leftovers(const CheckContext& context) {
  const std::vector<Leftover>& leftovers = context.examined.leftovers;
  if (leftovers.empty()) return kDoesNotApply;
  Finding finding{.id = FindingId::script_leftovers, .severity = Severity::info};
  std::uint64_t total = 0;
  for (const Leftover& leftover : leftovers) {
    total += leftover.bytes;
    finding.evidence.push_back(verbatim(formatted("{:>9}  {}", human_size(leftover.bytes), leftover.path)));
    const bool is_script_file = leftover.path.ends_with("_bak") || leftover.path.ends_with("_mod");
    const std::string library = leftover.path.substr(0, leftover.path.size() - 4);
    // The script deletes the DLL before it renames its copy, and can be stopped in between.
    if (is_script_file && !exists(context.disk, library)) {
      finding.severity = Severity::warning;
      finding.actions.emplace_back(tr(
          "{path} is missing. If its package is still installed, reinstall that package first.", {{"path", library}}));
    }
  }
  finding.summary = tr_count("fixNvPe.py or pip left {count} file or folder behind ({size}).",
                             "fixNvPe.py or pip left {count} files or folders behind ({size} in all).",
                             leftovers.size(), {{"size", human_size(total)}});
  finding.actions.emplace_back(
      tr("Delete them while no Python is running. Without its _bak file, the script's change can be undone only by "
         "reinstalling."));
  return {.findings = {finding}, .applies = finding.is_problem()};
}

}  // namespace nvpe
