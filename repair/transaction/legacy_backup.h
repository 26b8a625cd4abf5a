// What 2.0.0 left in .nvpe-repair: `current` for a repair that was interrupted, and `last` for one that ended.
//
//   before.tsv    every entry of the environment. The file on line N, counted from 0, is saved as N/1000\N
//   after.tsv     the same at the end of the repair. From then on, only the files that changed are saved
//   repair.json   with the paths that changed, and the libraries that were patched
//   undoing       exists once an undo has begun
//   displaced\    the files that a rollback or an undo moved away, without their names
//
// It kept no hashes and did not know which files were the user's, so the packages' own records must tell.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "repair/transaction/backup.h"
#include "repair/transaction/listings.h"

namespace nvpe::backup {

// Below that of any later backup. Nothing for a folder with another name.
std::optional<int> legacy_number_of(std::string_view name);
Stage legacy_stage_of(Listings& listings, const std::string& folder);
// Nothing if its records are damaged.
std::optional<Journal> read_legacy_backup(Disk& disk, const std::string& environment, const BackupFolder& folder);

}  // namespace nvpe::backup
