// Accounts for each file in a ledger at the end of a restore, wherever it has been moved and whatever its name now is.
#pragma once

#include <functional>

#include "access/folder_access.h"
#include "core/base/path_key.h"
#include "core/patch/given_up_volumes.h"
#include "core/patch/ledger.h"

namespace nvpe {

struct RestoreSteps {
  std::function<Outcome(Disk& disk, const std::string& path)> restore;
  // For each file that was restored or may still be patched, and each folder that could not be searched.
  std::function<void(const std::string& path, const Outcome& outcome)> report;
  std::function<void()> on_folder = [] {};
  // Right after `report`, for a file that was found by its id and may still be patched.
  std::function<void()> on_recorded_file_left = [] {};
};

// The files with GPU code that a search has dealt with.
struct SeenFiles {
  std::set<Identity> files;
  PathSet paths;

  void add(const std::string& path, const Outcome& outcome);
};

struct UndoGaps {
  std::vector<AbsentVolume> absent_volumes;
  std::vector<std::string> unread;  // why the ledger, or the list of volumes that were given up, cannot be read

  std::vector<std::string> lines() const;
};

struct StoredLedger {
  Disk& disk;
  Ledger& ledger;
};

// Restores the recorded files that the search has not seen.
UndoGaps restore_recorded_files(const Scope& scope, DiskProvider& disks, const StoredLedger& stored,
                                const SeenFiles& seen, const RestoreSteps& steps);

}  // namespace nvpe
