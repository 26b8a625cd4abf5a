// Replaces the old packages' files with those that pip or uv installed into another folder.
#pragma once

#include <string>

#include "repair/transaction/backup.h"
#include "repair/transaction/changes.h"
#include "repair/transaction/keeper.h"

namespace nvpe::backup {

// The backup must be complete.
void install_staged_files(RepairFolder& folder, const Backup& backup, Keeper& keeper, const FileChanges& changes,
                          const std::string& staged, StagedFiles how, const FileProgress& progress);

}  // namespace nvpe::backup
