// Puts back what one transaction changed. Rollback, recovery after a kill, and undo are all this.
#pragma once

#include <string>
#include <vector>

#include "repair/transaction/backup.h"
#include "repair/transaction/keeper.h"

namespace nvpe::backup {

// After `review_backup`, the files that `revert` would keep.
std::vector<std::string> files_to_keep(Disk& disk, const std::string& environment, const Backup& backup,
                                       const FileProgress& progress);
// After `review_backup`. It only moves and deletes, can be interrupted anywhere and run again, and closes the backup.
void revert(RepairFolder& folder, Backup& backup, Keeper& keeper, const FileProgress& progress);

}  // namespace nvpe::backup
