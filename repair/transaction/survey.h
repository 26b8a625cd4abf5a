// Finds what a change would replace or remove, and which of that is a user's work. It changes nothing.
#pragma once

#include <string>
#include <vector>

#include "core/base/path_key.h"
#include "repair/transaction/changes.h"
#include "repair/transaction/journal.h"

namespace nvpe::backup {

struct Survey {
  Journal journal;
  PathMap<UserFile> user_files;
};

// A file that has the same stamp as in the `earlier` survey is not read again.
Survey survey_changes(Disk& disk, const std::string& environment, const FileChanges& changes, const Survey& earlier,
                      const FileProgress& progress);

}  // namespace nvpe::backup
