// pip renames `torch` to `~orch` before it deletes it, so a kill leaves further names of the saved files there.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "repair/transaction/backup.h"
#include "repair/transaction/listings.h"

namespace nvpe::backup {

struct PipLeftovers {
  std::set<std::string> files;  // only those that the backup has too
  std::vector<std::string> folders;
};

PipLeftovers find_pip_leftovers(Listings& listings, const Backup& backup);

}  // namespace nvpe::backup
