// Undoing the last repair, or one that was interrupted, also if 2.0.0 made it. It starts no program.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "repair/transaction/changes.h"
#include "repair/transaction/repair_folder.h"

namespace nvpe {

enum class LastRepair {
  none,
  finished,
  interrupted,  // a repair or an undo; no transaction can begin until `undo_last_repair` has run
};

// It takes no lock and changes nothing, so a repair that is running also counts as interrupted.
LastRepair last_repair_in(Disk& disk, const std::string& environment);

struct UndoPlan {
  std::vector<PackageVersions> packages;       // as the repair changed them, so each goes back from `to` to `from`
  std::vector<PackageVersions> changed_since;  // the user has changed these again, so they stay as they are
  std::vector<std::string> user_files;         // edited since, so they will be kept
  std::vector<std::string> patched;            // absolute; the caller restores these before `undo_last_repair`
};

// Changes nothing. Throws a Failure that says what to do if there is nothing to undo, or the backup is damaged.
UndoPlan plan_undo(Disk& disk, const std::string& environment, const FileProgress& progress = {});

// Refuses as `plan_undo` does. If it fails or is killed halfway, calling it again finishes the undo.
// After an interrupted repair it rolls back only that one, and the repair before it can still be undone.
KeptFiles undo_last_repair(RepairFolder& folder, const FileProgress& progress = {});

}  // namespace nvpe
