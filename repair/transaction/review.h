// Compares a backup with the environment as it is now, before anything is put back. It changes no file.
#pragma once

#include <string>

#include "repair/transaction/backup.h"

namespace nvpe::backup {

// Brings the journal up to date in memory: what was written, and which packages the user has changed since.
void review_backup(Disk& disk, const std::string& environment, Backup& backup);
// Whether a reviewed journal's file goes back to what it was.
bool is_undone(const Journal& journal, const JournalFile& file);

// Throws a Failure that says what to do if an old file is missing from the backup, or has changed.
void require_saved_files(Disk& disk, const std::string& environment, const Backup& backup);

}  // namespace nvpe::backup
